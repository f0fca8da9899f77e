CREATE OR REPLACE FUNCTION aid.renew_erasures(p_job_ids uuid[], p_tokens uuid[], p_lease interval)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY SELECT * FROM aid.renew_leases('erasure', p_job_ids, p_tokens, p_lease);
END
$$;

GRANT EXECUTE ON FUNCTION aid.renew_erasures TO aid_erasure_worker;
