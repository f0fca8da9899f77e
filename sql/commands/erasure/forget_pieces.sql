-- Removes the rows of the pieces that a job has deleted. p_result has "pieces": for each blob id,
-- what kept_copy_of reads. Says whether there are more to delete.
CREATE OR REPLACE FUNCTION aid.forget_pieces(p_job aid.job_outcome, p_result jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  deleted record;
BEGIN
  FOR deleted IN
    SELECT key::uuid AS blob_id, kept.*
    FROM jsonb_each(p_result -> 'pieces'), aid.kept_copy_of(value) AS kept
  LOOP
    DELETE FROM aid.upload_piece
    WHERE blob_id = deleted.blob_id AND upload_id = p_job.subject_id AND deleted.reason IS NULL;

    UPDATE aid.upload_piece
    SET kept_reason = deleted.reason, kept_until = deleted.until, erase_again_at = deleted.retry_at
    WHERE blob_id = deleted.blob_id AND upload_id = p_job.subject_id;
  END LOOP;

  -- A worker that reports none would get the same pieces for ever.
  RETURN FOUND AND EXISTS (
    SELECT FROM aid.upload_piece WHERE upload_id = p_job.subject_id AND erase_again_at IS NULL);
END
$$;
