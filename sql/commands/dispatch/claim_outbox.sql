-- Claims what pick_events picks under one token, in its order. A last row without an event says
-- that more are waiting for room in a window.
CREATE OR REPLACE FUNCTION aid.claim_outbox(p_token uuid, p_claim interval, p_most integer)
RETURNS TABLE (
  event_id uuid, event_type text, workspace_id uuid, job_id uuid, queue_name text,
  dispatch_attempts integer, correlation_id text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  due record := aid.pick_events(p_most);
BEGIN
  IF due.picked <> '{}' THEN
    RETURN QUERY
    WITH claimed AS (
      UPDATE aid.domain_event_outbox
      SET claim_token = p_token,
          claim_until = clock_timestamp() + p_claim
      WHERE event_id = ANY (due.picked)
      RETURNING *
    )
    SELECT event_id, event_type, workspace_id, job_id, aid.queue_of(kind, event_type),
           dispatch_attempts, correlation_id
    FROM claimed
    ORDER BY array_position(due.picked, event_id);
  END IF;

  IF due.window_is_full THEN
    RETURN NEXT;
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.claim_outbox TO aid_dispatcher;
