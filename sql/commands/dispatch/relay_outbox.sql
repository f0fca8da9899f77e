-- Claim, send and finalize in one transaction, for the queue that lives in this database. No network
-- lies between the steps, so there is no claim to hold. It answers as claim_outbox does.
CREATE OR REPLACE FUNCTION aid.relay_outbox(p_most integer)
RETURNS TABLE (
  event_id uuid, event_type text, workspace_id uuid, job_id uuid, queue_name text,
  dispatch_attempts integer, correlation_id text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  due record := aid.pick_events(p_most);
  moment timestamptz := clock_timestamp();
  relayed aid.domain_event_outbox[];
  share record;
BEGIN
  IF due.picked <> '{}' THEN
    PERFORM aid.commit_without_waiting();

    WITH marked AS (
      UPDATE aid.domain_event_outbox AS event
      SET status = 'dispatched',
          -- See finalize_outbox.
          dispatched_at = moment + array_position(due.picked, event_id) * interval '1 microsecond',
          dispatch_attempts = dispatch_attempts + 1,
          last_error = NULL,
          claim_token = NULL,
          claim_until = NULL
      WHERE event_id = ANY (due.picked)
      RETURNING event, dispatched_at
    )
    SELECT array_agg(event ORDER BY dispatched_at) INTO relayed FROM marked;

    FOR share IN
      SELECT aid.queue_of(kind, event_type) AS queue_name,
             array_agg(
               format('{"v":1,"eventId":"%s","eventType":%s,'
                      '"workspaceId":"%s","backgroundJobId":"%s"}',
                      event_id, to_json(event_type), workspace_id, job_id)
               ORDER BY dispatched_at) AS bodies
      FROM unnest(relayed)
      GROUP BY 1
    LOOP
      PERFORM aid.send_messages(share.queue_name, share.bodies), pg_notify(share.queue_name, '');
    END LOOP;

    RETURN QUERY
    SELECT event_id, event_type, workspace_id, job_id, aid.queue_of(kind, event_type),
           dispatch_attempts - 1, correlation_id
    FROM unnest(relayed);
  END IF;

  IF due.window_is_full THEN
    RETURN NEXT;
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.relay_outbox TO aid_dispatcher;
