-- The leases and claims in a backup have no owners, and its wake-ups were used up long ago.
-- Attempts stay spent. Repeating this is harmless.
CREATE OR REPLACE FUNCTION aid.recover_from_restore()
RETURNS TABLE (expired_leases bigint, rearmed bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();
  PERFORM aid.freeze_orphan_deletion(true);

  UPDATE aid.background_job
  SET lease_until = least(lease_until, now())
  WHERE is_open AND status = 'running';
  GET DIAGNOSTICS expired_leases = ROW_COUNT;

  UPDATE aid.domain_event_outbox
  SET claim_token = NULL, claim_until = NULL
  WHERE event_id = ANY (ARRAY(SELECT event_id FROM aid.pending_event WHERE claim_token IS NOT NULL));

  SELECT count(*) INTO rearmed
  FROM aid.rearm_wakeups(ARRAY(SELECT job_id FROM aid.background_job WHERE is_open));
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.recover_from_restore TO aid_operator;
