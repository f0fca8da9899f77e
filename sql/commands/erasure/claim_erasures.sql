-- Claims erasure jobs: one row for each wake-up, in order. See claim_jobs for the outcomes.
CREATE OR REPLACE FUNCTION aid.claim_erasures(
  p_job_ids uuid[], p_workspace_ids uuid[], p_event_ids uuid[], p_event_types text[],
  p_tokens uuid[], p_lease interval, p_alone boolean)
RETURNS TABLE (
  outcome text, attempt integer, wait_ms bigint, error text, correlation_id text, subject jsonb)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  SELECT * FROM aid.describe_claims(aid.claim_jobs(
    'erasure', p_job_ids, p_workspace_ids, p_event_ids, p_event_types, p_tokens, p_lease, p_alone));
END
$$;

GRANT EXECUTE ON FUNCTION aid.claim_erasures TO aid_erasure_worker;
