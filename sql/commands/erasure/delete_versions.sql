-- Closes the gate for good on one version of a document, with its rescans, or on all if
-- p_version_number is NULL, and queues a job to erase each blob. A document goes with its last
-- version. Says whether it deleted anything, which it never does under a legal hold.
CREATE OR REPLACE FUNCTION aid.delete_versions(
  p_workspace_id uuid, p_document_id uuid, p_version_number integer, p_correlation_id text,
  p_cause text, p_key_id uuid)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  doomed aid.version_with_hold[];
BEGIN
  PERFORM aid.lock_for_deletion(p_workspace_id, p_document_id);

  IF (SELECT legal_hold
      FROM aid.document
      WHERE workspace_id = p_workspace_id AND document_id = p_document_id) THEN
    RETURN false;
  END IF;

  doomed := ARRAY(
    SELECT version
    FROM aid.version_with_hold AS version
    WHERE document_id = p_document_id AND workspace_id = p_workspace_id
      AND rescan_number = 0 AND NOT is_deleted
      AND coalesce(version_number = p_version_number, true));
  IF doomed = '{}' THEN
    RETURN false;
  END IF;

  UPDATE aid.blob
  SET deleted_at = now()
  WHERE blob_id = ANY (ARRAY(SELECT blob_id FROM unnest(doomed)));

  UPDATE aid.quota
  SET stored_bytes = stored_bytes - (SELECT sum(size) FROM unnest(doomed)),
      stored_files = stored_files - cardinality(doomed)
  WHERE workspace_id = p_workspace_id;

  PERFORM aid.enqueue_jobs(
    'erasure', p_workspace_id, array_agg(version_id), array_agg(p_correlation_id),
    p_lane_ids => array_agg(p_document_id), p_are_bulk => array_agg(p_cause <> 'request'),
    p_are_versions => true)
  FROM unnest(doomed);

  PERFORM aid.record_access(
    p_workspace_id, 'deleted', p_key_id,
    CASE WHEN p_cause IN ('request', 'bulk_deletion') THEN 'key' ELSE 'system' END,
    p_document_id, version_id, p_detail => p_cause)
  FROM unnest(doomed);

  PERFORM aid.refresh_listing(p_workspace_id, p_document_id);

  UPDATE aid.document
  SET revision = revision + 1,
      deleted_at = CASE WHEN NOT EXISTS (SELECT FROM aid.latest_of(p_document_id)) THEN now() END
  WHERE workspace_id = p_workspace_id AND document_id = p_document_id;

  -- Now and not in the job, so that a type or a person can be deleted right after its documents.
  IF NOT EXISTS (SELECT FROM aid.latest_of(p_document_id)) THEN
    DELETE FROM aid.document_term WHERE document_id = p_document_id AND workspace_id = p_workspace_id;
    DELETE FROM aid.document_reference
    WHERE document_id = p_document_id AND workspace_id = p_workspace_id;
    PERFORM aid.close_resumables(p_workspace_id, array_agg(upload_id), 'no_such_document')
    FROM aid.resumable_upload
    WHERE document_id = p_document_id;
    DELETE FROM aid.pass WHERE document_id = p_document_id AND workspace_id = p_workspace_id;
  END IF;
  RETURN true;
END
$$;
