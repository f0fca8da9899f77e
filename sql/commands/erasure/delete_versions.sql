-- Closes the gate for good on one version of a document, with its rescans, or on all if
-- p_version_number is NULL, and queues a job to erase each blob. A document goes with its last
-- version. Says whether there was anything to delete.
CREATE OR REPLACE FUNCTION aid.delete_versions(
  p_workspace_id uuid, p_document_id uuid, p_version_number integer, p_correlation_id text,
  p_is_bulk boolean)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  doomed aid.version_with_hold[];
BEGIN
  PERFORM aid.lock_for_deletion(p_workspace_id, p_document_id);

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
  SET stored_bytes = stored_bytes - (SELECT sum(size) FROM unnest(doomed))
  WHERE workspace_id = p_workspace_id;

  PERFORM aid.enqueue_jobs(
    'erasure', p_workspace_id, array_agg(version_id), array_agg(p_correlation_id),
    p_lane_ids => array_agg(p_document_id), p_are_bulk => array_agg(p_is_bulk))
  FROM unnest(doomed);

  UPDATE aid.document
  SET revision = revision + 1,
      deleted_at = CASE WHEN NOT EXISTS (SELECT FROM aid.latest_of(p_document_id)) THEN now() END
  WHERE workspace_id = p_workspace_id AND document_id = p_document_id;

  -- Now and not in the job, so that a type or a person can be deleted right after its documents.
  IF NOT EXISTS (SELECT FROM aid.latest_of(p_document_id)) THEN
    DELETE FROM aid.document_term WHERE document_id = p_document_id AND workspace_id = p_workspace_id;
    DELETE FROM aid.document_reference
    WHERE document_id = p_document_id AND workspace_id = p_workspace_id;
    DELETE FROM aid.pass WHERE document_id = p_document_id AND workspace_id = p_workspace_id;
  END IF;
  RETURN true;
END
$$;
