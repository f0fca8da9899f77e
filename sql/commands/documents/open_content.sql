-- The database's half of the content gate: it says where the bytes are only for a clean version
-- without a hold. A deleted one has no row. One whose blob is damaged is not released, but its bytes
-- are named, so that the caller can find out whether they have been restored.
--
-- With p_via, the answer goes into the access log. That commit does not wait for the disk.
CREATE OR REPLACE FUNCTION aid.open_content(
  p_workspace_id uuid, p_version_id uuid, p_key_id uuid DEFAULT NULL, p_via text DEFAULT NULL)
RETURNS TABLE (
  security_status text, reason text,
  name text, blob_id uuid, size bigint, sha256 text, generation text, is_released boolean,
  document_id uuid, media_type text, may_hold_script boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  SELECT version.security_status,
         CASE
           WHEN version.security_status <> 'clean' THEN version.reason
           WHEN version.held_at IS NOT NULL        THEN 'withdrawn'
           WHEN version.damaged_at IS NOT NULL     THEN 'content_damaged'
         END,
         (SELECT version_name.name
          FROM aid.version_name
          WHERE version_id = p_version_id AND scanned.blob_id IS NOT NULL),
         scanned.blob_id, scanned.size, encode(version.scanned_sha256, 'hex'), scanned.generation,
         version.is_released, version.document_id,
         CASE WHEN scanned.blob_id IS NOT NULL THEN version.media_type END,
         ('script' = ANY (version.finding_kinds)) IS NOT FALSE
  INTO security_status, reason, name, blob_id, size, sha256, generation, is_released, document_id,
       media_type, may_hold_script
  FROM aid.version_with_hold AS version
  LEFT JOIN LATERAL (
    SELECT *
    FROM aid.blob
    WHERE blob.blob_id = version.blob_id
      AND version.security_status = 'clean' AND version.held_at IS NULL
    LIMIT 1
  ) AS scanned ON true
  WHERE version.version_id = p_version_id AND NOT version.is_deleted;
  IF NOT FOUND THEN
    RETURN;
  END IF;

  IF p_via IS NOT NULL THEN
    PERFORM aid.record_access(
      p_workspace_id, CASE WHEN is_released THEN 'download' ELSE 'download_refused' END,
      p_key_id, p_via, document_id, p_version_id, NULL,
      CASE WHEN NOT is_released THEN aid.why_withheld(security_status, reason) END);
    PERFORM aid.commit_without_waiting();
  END IF;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.open_content TO aid_api;
