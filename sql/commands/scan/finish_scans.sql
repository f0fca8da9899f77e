-- The only way to a verdict: one row for each attempt, in order. See finish_jobs for the outcomes.
-- An attempt has an error, or a result such as
--
--   {"status": "clean", "sha256": "...", "engine": "...", "signatures": "...",
--    "media_type": "...", "reason": null, "threat": null, "where": null}
--
-- sha256 is the digest of what the engine read, if it read to the end. For a file that is not clean,
-- "where" lists the members that lead to the part that decided.
CREATE OR REPLACE FUNCTION aid.finish_scans(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[], p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  outcomes aid.job_outcome[] := aid.finish_jobs(
    'scan', p_job_ids, p_tokens, aid.judge_scan_results(p_job_ids, p_results, p_errors), p_crashed);
BEGIN
  PERFORM aid.record_verdicts(workspace_id, outcomes, p_results)
  FROM (SELECT DISTINCT workspace_id
        FROM unnest(outcomes)
        WHERE outcome IN ('succeeded', 'exhausted')) AS ended;

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_scans TO aid_scan_worker;
