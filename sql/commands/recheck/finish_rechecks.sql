-- Takes the results that finish_scans takes, and answers as it does. A threat places a hold, and so
-- does "unscannable", unless the result has "by_setting": a lowered limit must not withdraw what
-- was read in full. That is not known of a verdict from before scans reported their parts, so for
-- one of those only the type policy is an excuse. Other bytes than the uploaded ones mark the blob
-- as damaged.
CREATE OR REPLACE FUNCTION aid.finish_rechecks(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[], p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  outcomes aid.job_outcome[] := aid.finish_jobs(
    'recheck', p_job_ids, p_tokens, aid.judge_scan_results(p_job_ids, p_results, p_errors),
    p_crashed);
  caught record;
BEGIN
  PERFORM aid.record_blob_checks(
    outcomes, 'digest_mismatch',
    ARRAY(SELECT result ->> 'sha256' IS NOT NULL FROM unnest(p_results) AS result));

  FOR caught IN
    SELECT workspace_id, version_id, correlation_id, result
    FROM unnest(outcomes), LATERAL (SELECT p_results[place]) AS own (result)
    WHERE outcome = 'succeeded'
      AND result ->> 'status' IN ('malicious', 'unscannable')
    ORDER BY version_id
  LOOP
    PERFORM aid.enter_workspace(caught.workspace_id);
    CONTINUE WHEN caught.result @> '{"status": "unscannable", "by_setting": true}'
      AND (caught.result ->> 'reason' = 'type_not_allowed'
           OR (SELECT scan_finished_at FROM aid.document_version WHERE version_id = caught.version_id)
              > (SELECT applied_at FROM aid.schema_migration WHERE starts_with(name, '0016')));
    PERFORM aid.place_hold(caught.version_id, caught.result, caught.correlation_id);
  END LOOP;

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_rechecks TO aid_recheck_worker;
