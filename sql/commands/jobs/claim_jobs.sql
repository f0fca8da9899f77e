-- Claims jobs of the caller's kind: one row for each wake-up, in order. See grant_leases for the
-- outcomes. `subject` is what the kind's after_claim hook tells the worker, if it has one.
CREATE OR REPLACE FUNCTION aid.claim_jobs(
  p_kind text, p_job_ids uuid[], p_workspace_ids uuid[], p_event_ids uuid[], p_event_types text[],
  p_tokens uuid[], p_lease interval, p_alone boolean)
RETURNS TABLE (
  outcome text, attempt integer, wait_ms bigint, error text, correlation_id text, subject jsonb)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  policy aid.job_kind := aid.enter_kind(p_kind);
  outcomes aid.job_outcome[] := aid.grant_leases(
    policy, p_job_ids, p_workspace_ids, p_event_ids, p_event_types, p_tokens, p_lease, p_alone);
  subjects jsonb[];
BEGIN
  IF policy.after_claim IS NOT NULL THEN
    EXECUTE format('SELECT aid.%I($1)', policy.after_claim) INTO subjects USING outcomes;
  END IF;

  RETURN QUERY
  SELECT outcome, attempt, aid.milliseconds(wait), error, correlation_id, subjects[place]
  FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.claim_jobs TO aid_worker;
