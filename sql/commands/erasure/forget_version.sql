-- With a version's bytes gone, removes all that was written about them: only ids, sizes, digests and
-- verdicts stay. For p_result, see kept_copy_of.
CREATE OR REPLACE FUNCTION aid.forget_version(p_job aid.job_outcome, p_result jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  versions uuid[] := aid.deleted_siblings(p_job.version_id);
  kept record := aid.kept_copy_of(p_result);
  erased aid.document_version;
  derived text;
BEGIN
  SELECT * INTO erased FROM aid.document_version WHERE version_id = versions[1];

  DELETE FROM aid.version_name WHERE version_id = ANY (versions);
  FOR derived IN SELECT result_table FROM aid.job_kind WHERE result_table IS NOT NULL ORDER BY kind LOOP
    EXECUTE format('DELETE FROM aid.%I WHERE version_id = ANY ($1)', derived) USING versions;
  END LOOP;
  DELETE FROM aid.block_digests WHERE blob_id = erased.blob_id;

  UPDATE aid.blob
  SET erasure = 'done',
      kept_reason = kept.reason,
      kept_until = kept.until,
      kept_version_id = CASE WHEN kept.reason IS NOT NULL THEN p_job.version_id END,
      erase_again_at = kept.retry_at
  WHERE blob_id = erased.blob_id;

  IF FOUND AND kept.reason IS NULL THEN
    PERFORM aid.record_access(p_job.workspace_id, 'erased', NULL, 'system',
                              erased.document_id, erased.version_id);
  END IF;
END
$$;
