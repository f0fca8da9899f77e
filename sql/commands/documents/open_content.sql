-- The database's half of the content gate: it says where the bytes are only for a clean version
-- without a hold. A deleted one has no row. One whose blob is damaged is not released, but its bytes
-- are named, so that the caller can find out whether they have been restored.
CREATE OR REPLACE FUNCTION aid.open_content(p_workspace_id uuid, p_version_id uuid)
RETURNS TABLE (
  security_status text, reason text,
  name text, blob_id uuid, size bigint, sha256 text, generation text, is_released boolean)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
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
         version.is_released
  FROM aid.version_with_hold AS version
  LEFT JOIN LATERAL (
    SELECT *
    FROM aid.blob
    WHERE blob.blob_id = version.blob_id
      AND version.security_status = 'clean' AND version.held_at IS NULL
    LIMIT 1
  ) AS scanned ON true
  WHERE version.version_id = p_version_id AND NOT version.is_deleted;
END
$$;

GRANT EXECUTE ON FUNCTION aid.open_content TO aid_api;
