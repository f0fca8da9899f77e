-- Locks due outbox rows, and returns their ids in the order in which to send them: up to p_most
-- that bypass the window, and up to p_most of each kind.
CREATE OR REPLACE FUNCTION aid.pick_events(
  p_most integer, OUT picked uuid[], OUT window_is_full boolean)
LANGUAGE plpgsql AS $$
DECLARE
  moment timestamptz := clock_timestamp();
  policy aid.job_kind;
  wakeups uuid[];
BEGIN
  PERFORM aid.enter_background();

  window_is_full := false;
  picked := ARRAY(
    SELECT event_id
    FROM aid.domain_event_outbox
    WHERE status = 'pending' AND bypasses_window AND next_attempt_at <= moment
      AND (claim_until IS NULL OR claim_until <= moment)
    ORDER BY next_attempt_at
    LIMIT p_most
    FOR NO KEY UPDATE SKIP LOCKED);

  FOR policy IN
    SELECT job_kind.*
    FROM aid.job_kind,
         LATERAL (SELECT
                  FROM aid.domain_event_outbox
                  WHERE status = 'pending' AND NOT bypasses_window AND kind = job_kind.kind
                  -- From the end, since the start is full of rows that are sent and not vacuumed.
                  ORDER BY is_bulk DESC, workspace_id DESC, next_attempt_at DESC
                  LIMIT 1) AS has_work
    ORDER BY kind
  LOOP
    wakeups := aid.pick_wakeups(policy, p_most, moment);
    window_is_full := window_is_full OR wakeups IS NULL;
    picked := picked || wakeups;
  END LOOP;
END
$$;
