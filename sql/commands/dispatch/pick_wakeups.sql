-- Locks up to p_most due wake-ups of a kind, one from each workspace in turn, and returns their
-- event ids in that order. Returns NULL if some are due but the window has no room.
-- Bulk ones are picked only while no other is due.
CREATE OR REPLACE FUNCTION aid.pick_wakeups(
  p_policy aid.job_kind, p_most integer, p_moment timestamptz)
RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  last_served uuid := (SELECT last_workspace_id FROM aid.dispatch_turn WHERE kind = p_policy.kind);
  in_turn uuid[] := aid.workspaces_in_turn(p_policy.kind, false, last_served, p_most, p_moment);
  picks_bulk boolean := in_turn = '{}';
  room integer;
  picked uuid[];
  served uuid[];
BEGIN
  IF picks_bulk THEN
    in_turn := aid.workspaces_in_turn(p_policy.kind, true, last_served, p_most, p_moment);
  END IF;
  IF in_turn = '{}' OR aid.is_held_back(p_policy, p_moment) THEN
    RETURN '{}';
  END IF;

  room := least(p_most, aid.dispatch_allowance(p_policy, p_moment));
  IF room = 0 THEN
    in_turn := aid.pass_the_window(p_policy, in_turn);
    room := cardinality(in_turn);
  ELSE
    in_turn := ARRAY(SELECT workspace_id
                     FROM unnest(in_turn) AS workspace_id
                     WHERE NOT aid.is_crowding(p_policy, workspace_id, p_moment)
                     LIMIT room);
  END IF;
  IF in_turn = '{}' THEN
    RETURN NULL;
  END IF;

  SELECT array_agg(event_id), array_agg(workspace_id) INTO picked, served
  FROM (SELECT due.event_id, turn.workspace_id
        FROM unnest(in_turn) WITH ORDINALITY AS turn (workspace_id, place),
             LATERAL (SELECT event_id, next_attempt_at
                      FROM aid.domain_event_outbox
                      WHERE status = 'pending' AND NOT bypasses_window
                        AND kind = p_policy.kind AND is_bulk = picks_bulk
                        AND workspace_id = turn.workspace_id AND next_attempt_at <= p_moment
                        AND (claim_until IS NULL OR claim_until <= p_moment)
                      ORDER BY next_attempt_at
                      LIMIT ceil(room::numeric / cardinality(in_turn))
                      FOR NO KEY UPDATE SKIP LOCKED) AS due
        ORDER BY row_number() OVER (PARTITION BY turn.place ORDER BY due.next_attempt_at),
                 turn.place
        LIMIT room) AS round_robin;

  UPDATE aid.dispatch_turn
  SET last_workspace_id = served[cardinality(served)]
  WHERE kind = p_policy.kind AND last_workspace_id <> served[cardinality(served)];

  RETURN coalesce(picked, '{}');
END
$$;
