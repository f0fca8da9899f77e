CREATE OR REPLACE FUNCTION aid.newest_released(p_document_id uuid) RETURNS uuid
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT version_id
          FROM aid.version_with_hold
          WHERE document_id = p_document_id AND is_released
          ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
          LIMIT 1);
END
$$;
