-- Commits the blob that holds the whole of an open upload, as commit_uploads would, and closes the
-- upload with the outcome. p_upload has the columns of the type `upload`. A refusal that may pass
-- leaves it open. It answers as commit_uploads does; "closed" if another call has closed it.
CREATE OR REPLACE FUNCTION aid.finish_resumable(p_workspace_id uuid, p_upload_id uuid, p_upload jsonb)
RETURNS TABLE (outcome text, version_id uuid, version_number integer, created_at text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  whole aid.upload := jsonb_populate_record(NULL::aid.upload, p_upload);
  upload aid.resumable_upload;
  committed record;
BEGIN
  PERFORM aid.lock_for_upload(
    p_workspace_id, CASE WHEN NOT whole.starts_document THEN whole.document_id END);
  SELECT * INTO upload FROM aid.resumable_upload WHERE upload_id = p_upload_id FOR NO KEY UPDATE;

  -- The call that closed it may be this one, whose reply was lost.
  IF (upload.outcome IS NULL AND upload.size = whole.size OR upload.version_id = whole.version_id)
     IS NOT TRUE THEN
    RETURN QUERY SELECT 'closed', NULL::uuid, NULL::integer, NULL;
    RETURN;
  END IF;

  -- Its own reservation must not count against it.
  UPDATE aid.resumable_upload SET expires_at = '-infinity' WHERE upload_id = p_upload_id;

  whole.place := 1;
  whole.workspace_id := p_workspace_id;
  whole.key_sha256 := upload.key_sha256;
  whole.ticket_sha256 := upload.ticket_sha256;
  SELECT * INTO committed FROM aid.commit_workspace_uploads(p_workspace_id, ARRAY[whole]);
  SET CONSTRAINTS ALL IMMEDIATE;

  UPDATE aid.resumable_upload SET expires_at = upload.expires_at WHERE upload_id = p_upload_id;

  IF committed.outcome IN ('created', 'replayed') THEN
    UPDATE aid.resumable_upload
    SET received = size,
        version_id = committed.version_id,
        document_id = (SELECT document_id FROM aid.document_version WHERE version_id = committed.version_id)
    WHERE upload_id = p_upload_id AND outcome IS NULL;
    PERFORM aid.close_resumables(p_workspace_id, ARRAY[p_upload_id], 'created');
  ELSIF committed.outcome NOT IN ('backlog_full', 'too_late') THEN
    PERFORM aid.close_resumables(p_workspace_id, ARRAY[p_upload_id], committed.outcome);
  END IF;

  RETURN QUERY
  SELECT committed.outcome, committed.version_id, committed.version_number, committed.created_at;
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_resumable TO aid_api;
