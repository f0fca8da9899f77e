-- One row for each attempt, in order. See finish_jobs for the outcomes. With the bytes gone, it
-- removes all that was written about them: only ids, sizes, digests and verdicts stay. A result
-- has "kept_reason" and "kept_until_ms" if the store keeps a copy, and is empty otherwise.
CREATE OR REPLACE FUNCTION aid.finish_erasures(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[], p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  outcomes aid.job_outcome[] := aid.finish_jobs('erasure', p_job_ids, p_tokens, p_errors, p_crashed);
  done aid.job_outcome;
  versions uuid[];
  reason text;
  until timestamptz;
BEGIN
  FOR done IN SELECT * FROM unnest(outcomes) WHERE outcome = 'succeeded' LOOP
    PERFORM aid.enter_workspace(done.workspace_id);
    versions := aid.deleted_siblings(done.version_id);

    DELETE FROM aid.version_name WHERE version_id = ANY (versions);
    DELETE FROM aid.version_text WHERE version_id = ANY (versions);
    DELETE FROM aid.automation_run WHERE version_id = ANY (versions);
    DELETE FROM aid.block_digests
    WHERE blob_id = (SELECT blob_id FROM aid.document_version WHERE version_id = versions[1]);

    reason := p_results[done.place] ->> 'kept_reason';
    until := to_timestamp((p_results[done.place] ->> 'kept_until_ms')::bigint / 1000.0);

    UPDATE aid.blob
    SET erasure = 'done',
        kept_reason = reason,
        kept_until = until,
        kept_version_id = CASE WHEN reason IS NOT NULL THEN done.version_id END,
        erase_again_at = CASE WHEN reason IS NOT NULL THEN
                           coalesce(until + interval '1 minute', now() + interval '1 day')
                         END
    WHERE blob_id = (SELECT blob_id FROM aid.document_version WHERE version_id = versions[1]);
  END LOOP;

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_erasures TO aid_erasure_worker;
