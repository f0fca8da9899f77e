-- A document's newest released version. Without one it is the latest, of which the gate will say why
-- not. Damage does not count: an older version must not silently stand in for a newer one.
CREATE OR REPLACE FUNCTION aid.version_to_serve(p_workspace_id uuid, p_document_id uuid)
RETURNS TABLE (version_id uuid)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT version.version_id
  FROM aid.version_with_hold AS version
  WHERE document_id = p_document_id AND NOT is_deleted
  ORDER BY security_status = 'clean' AND held_at IS NULL DESC, version_number DESC, rescan_number DESC
  LIMIT 1;
END
$$;

GRANT EXECUTE ON FUNCTION aid.version_to_serve TO aid_api;
