-- The after_finish hook of erasure. With the bytes gone, it removes all that was written about
-- them: only ids, sizes, digests and verdicts stay. A result has "kept_reason" and "kept_until_ms"
-- if the store keeps a copy, and is empty otherwise.
CREATE OR REPLACE FUNCTION aid.finish_erasures(p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  done aid.job_outcome;
  versions uuid[];
  derived text;
  reason text;
  until timestamptz;
BEGIN
  FOR done IN SELECT * FROM unnest(p_outcomes) WHERE outcome = 'succeeded' LOOP
    PERFORM aid.enter_workspace(done.workspace_id);
    versions := aid.deleted_siblings(done.version_id);

    DELETE FROM aid.version_name WHERE version_id = ANY (versions);
    FOR derived IN
      SELECT result_table FROM aid.job_kind WHERE result_table IS NOT NULL ORDER BY kind
    LOOP
      EXECUTE format('DELETE FROM aid.%I WHERE version_id = ANY ($1)', derived) USING versions;
    END LOOP;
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
END
$$;
