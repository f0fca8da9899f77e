-- Takes the results that finish_scans takes, and answers as it does. A threat places a hold.
-- Any other result changes nothing: a lowered limit must not withdraw what was read in full.
CREATE OR REPLACE FUNCTION aid.finish_rechecks(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[], p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  outcomes aid.job_outcome[] := aid.finish_jobs(
    'recheck', p_job_ids, p_tokens, aid.judge_scan_results(p_job_ids, p_results, p_errors),
    p_crashed);
  caught aid.job_outcome;
BEGIN
  FOR caught IN
    SELECT *
    FROM unnest(outcomes)
    WHERE outcome = 'succeeded' AND p_results[place] ->> 'status' = 'malicious'
    ORDER BY version_id
  LOOP
    PERFORM aid.enter_workspace(caught.workspace_id);
    PERFORM aid.place_hold(caught.version_id, p_results[caught.place], caught.correlation_id);
  END LOOP;

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_rechecks TO aid_recheck_worker;
