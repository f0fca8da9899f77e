-- Extends leases, never past the attempt's deadline. One outcome for each, in order.
CREATE OR REPLACE FUNCTION aid.renew_leases(
  p_kind text, p_job_ids uuid[], p_tokens uuid[], p_lease interval)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  policy aid.job_kind := aid.enter_kind(p_kind);
  locked uuid[] := aid.lock_jobs(policy.kind, p_job_ids);
  moment timestamptz := clock_timestamp();
BEGIN
  UPDATE aid.background_job
  SET lease_until = least(moment + p_lease, attempt_deadline)
  WHERE job_id = ANY (locked)
    AND job_id = p_job_ids[array_position(p_tokens, lease_token)];

  RETURN QUERY
  SELECT CASE
           WHEN (SELECT lease_token = lease.token
                 FROM aid.background_job
                 WHERE job_id = lease.job_id AND kind = p_kind) IS NOT TRUE THEN 'lease_lost'
           WHEN lease.job_id = ANY (locked) THEN 'renewed'
           ELSE 'busy'
         END
  FROM unnest(p_job_ids, p_tokens) WITH ORDINALITY AS lease (job_id, token, place)
  ORDER BY lease.place;
END
$$;

GRANT EXECUTE ON FUNCTION aid.renew_leases TO aid_worker;
