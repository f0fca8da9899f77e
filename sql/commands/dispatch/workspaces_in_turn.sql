-- Up to p_most workspaces with a wake-up due, in id order from the one after p_last, wrapping
-- around. It costs one index probe for each workspace, however deep its backlog is.
CREATE OR REPLACE FUNCTION aid.workspaces_in_turn(
  p_kind text, p_is_bulk boolean, p_last uuid, p_most integer, p_moment timestamptz)
RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  in_turn uuid[] := '{}';
  previous uuid := p_last;
  wrapped boolean := false;
BEGIN
  WHILE cardinality(in_turn) < p_most LOOP
    SELECT workspace_id INTO previous
    FROM aid.domain_event_outbox
    WHERE status = 'pending' AND NOT bypasses_window
      AND kind = p_kind AND is_bulk = p_is_bulk
      AND workspace_id > previous AND next_attempt_at <= p_moment
      AND (claim_until IS NULL OR claim_until <= p_moment)
    ORDER BY workspace_id, next_attempt_at
    LIMIT 1;

    EXIT WHEN wrapped AND (previous IS NULL OR previous > p_last);
    IF previous IS NULL THEN
      wrapped := true;
      previous := '00000000-0000-0000-0000-000000000000';
    ELSE
      in_turn := in_turn || previous;
    END IF;
  END LOOP;
  RETURN in_turn;
END
$$;
