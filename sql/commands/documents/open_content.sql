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
DECLARE
  version record;
  moment timestamptz := clock_timestamp();
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  SELECT own.security_status, own.reason, own.held_at, own.damaged_at, own.is_released,
         own.document_id, own.blob_id, own.size, own.scanned_sha256, own.generation,
         own.media_type, own.finding_kinds,
         (SELECT version_name.name FROM aid.version_name WHERE version_id = p_version_id)
  INTO version
  FROM aid.version_with_hold AS own
  WHERE version_id = p_version_id AND NOT is_deleted;
  IF NOT FOUND THEN
    RETURN;
  END IF;

  security_status := version.security_status;
  is_released := version.is_released;
  document_id := version.document_id;
  reason := CASE
              WHEN security_status <> 'clean'     THEN version.reason
              WHEN version.held_at IS NOT NULL    THEN 'withdrawn'
              WHEN version.damaged_at IS NOT NULL THEN 'content_damaged'
            END;

  IF security_status = 'clean' AND version.held_at IS NULL THEN
    name := version.name;
    blob_id := version.blob_id;
    size := version.size;
    sha256 := encode(version.scanned_sha256, 'hex');
    generation := version.generation;
    media_type := version.media_type;
    may_hold_script := ('script' = ANY (version.finding_kinds)) IS NOT FALSE;
  END IF;

  IF p_via IS NOT NULL THEN
    -- Not through record_access: every download would pay for that call.
    INSERT INTO aid.access_entry
      (workspace_id, entry_id, at, action, via, key_id, document_id, version_id, detail)
    VALUES (p_workspace_id, aid.new_entry_id(moment), moment,
            CASE WHEN is_released THEN 'download' ELSE 'download_refused' END,
            p_via, p_key_id, document_id, p_version_id,
            CASE WHEN NOT is_released THEN aid.why_withheld(security_status, reason) END);
    SET LOCAL synchronous_commit = off;
  END IF;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.open_content TO aid_api;
