CREATE OR REPLACE FUNCTION aid.renew_automations(p_job_ids uuid[], p_tokens uuid[], p_lease interval)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY SELECT * FROM aid.renew_leases('automation', p_job_ids, p_tokens, p_lease);
END
$$;

GRANT EXECUTE ON FUNCTION aid.renew_automations TO aid_automation_worker;
