-- Called right before a send. Says for each event, in order, whether the token still owns it.
CREATE OR REPLACE FUNCTION aid.renew_outbox_claims(p_token uuid, p_event_ids uuid[], p_claim interval)
RETURNS TABLE (owned boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  locked uuid[] := aid.lock_claimed_events(p_token, p_event_ids);
BEGIN
  UPDATE aid.domain_event_outbox
  SET claim_until = clock_timestamp() + p_claim
  WHERE event_id = ANY (locked);

  RETURN QUERY SELECT event_id = ANY (locked) FROM unnest(p_event_ids) AS event_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.renew_outbox_claims TO aid_dispatcher;
