-- Claims due outbox rows under one token, in the order in which to send them: up to p_most that
-- bypass the window, and up to p_most of each kind. A last row without an event says that more
-- are waiting for room in a window.
CREATE OR REPLACE FUNCTION aid.claim_outbox(p_token uuid, p_claim interval, p_most integer)
RETURNS TABLE (
  event_id uuid, event_type text, workspace_id uuid, job_id uuid, queue_name text,
  dispatch_attempts integer, correlation_id text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  moment timestamptz := clock_timestamp();
  policy aid.job_kind;
  picked uuid[];
  wakeups uuid[];
  window_is_full boolean := false;
BEGIN
  PERFORM aid.enter_background();

  picked := ARRAY(
    SELECT event_id
    FROM aid.domain_event_outbox
    WHERE status = 'pending' AND bypasses_window AND next_attempt_at <= moment
      AND (claim_until IS NULL OR claim_until <= moment)
    ORDER BY next_attempt_at
    LIMIT p_most
    FOR NO KEY UPDATE SKIP LOCKED);

  FOR policy IN SELECT * FROM aid.job_kind ORDER BY kind LOOP
    wakeups := aid.pick_wakeups(policy, p_most, moment);
    window_is_full := window_is_full OR wakeups IS NULL;
    picked := picked || wakeups;
  END LOOP;

  IF picked <> '{}' THEN
    RETURN QUERY
    WITH claimed AS (
      UPDATE aid.domain_event_outbox
      SET claim_token = p_token,
          claim_until = clock_timestamp() + p_claim
      WHERE event_id = ANY (picked)
      RETURNING *
    )
    SELECT event_id, event_type, workspace_id, job_id,
           CASE event_type
             WHEN 'background_job.needs_attention' THEN 'aid-poison'
             ELSE 'aid-' || kind
           END,
           dispatch_attempts, correlation_id
    FROM claimed
    ORDER BY array_position(picked, event_id);
  END IF;

  IF window_is_full THEN
    RETURN NEXT;
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.claim_outbox TO aid_dispatcher;
