-- Locks those of the events that the token still owns, in id order, and returns their ids.
CREATE OR REPLACE FUNCTION aid.lock_claimed_events(p_token uuid, p_event_ids uuid[]) RETURNS uuid[]
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN ARRAY(
    SELECT event_id
    FROM aid.domain_event_outbox
    WHERE event_id = ANY (p_event_ids) AND claim_token = p_token
    ORDER BY event_id
    FOR NO KEY UPDATE);
END
$$;
