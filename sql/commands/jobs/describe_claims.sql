-- The answer to a claim, for a kind whose worker asks for its subject with the lease.
CREATE OR REPLACE FUNCTION aid.describe_claims(p_outcomes aid.job_outcome[])
RETURNS TABLE (
  outcome text, attempt integer, wait_ms bigint, error text, correlation_id text, subject jsonb)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  SELECT outcome, attempt, aid.milliseconds(wait), error, correlation_id, NULL::jsonb
  FROM unnest(p_outcomes);
END
$$;
