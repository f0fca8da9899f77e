-- Records the result of sends: dispatched where the error is NULL, otherwise pending with backoff.
-- Says for each event, in order, whether the token still owned it; if not, nothing changed.
CREATE OR REPLACE FUNCTION aid.finalize_outbox(p_token uuid, p_event_ids uuid[], p_errors text[])
RETURNS TABLE (owned boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  locked uuid[] := aid.lock_claimed_events(p_token, p_event_ids);
  moment timestamptz := clock_timestamp();
BEGIN
  UPDATE aid.domain_event_outbox AS event
  SET (status, dispatched_at, next_attempt_at, last_error) = (
        SELECT CASE WHEN error IS NULL THEN 'dispatched' ELSE 'pending' END,
               -- The microseconds keep the order of the sends, which the window relies on.
               CASE WHEN error IS NULL THEN moment + place * interval '1 microsecond' END,
               CASE
                 WHEN error IS NULL THEN event.next_attempt_at
                 ELSE moment + aid.backoff(event.dispatch_attempts + 1, '1 second', '1 minute')
               END,
               error
        FROM (SELECT place, p_errors[place] AS error
              FROM (SELECT array_position(p_event_ids, event.event_id)) AS own (place)) AS send),
      dispatch_attempts = dispatch_attempts + 1,
      claim_token = NULL,
      claim_until = NULL
  WHERE event_id = ANY (locked);

  RETURN QUERY SELECT event_id = ANY (locked) FROM unnest(p_event_ids) AS event_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.finalize_outbox TO aid_dispatcher;
