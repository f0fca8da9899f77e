-- The keys of one workspace, or of all if it is NULL. Never their digests.
CREATE OR REPLACE FUNCTION aid.list_keys(p_workspace_id uuid)
RETURNS TABLE (
  key_id uuid, workspace_id uuid, label text, can_read boolean, can_write boolean,
  can_configure boolean, created_at text, revoked_at text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  SELECT key.key_id, key.workspace_id, key.label,
         'read' = ANY (key.scopes), 'write' = ANY (key.scopes), 'configure' = ANY (key.scopes),
         aid.rfc3339(key.created_at), aid.rfc3339(key.revoked_at)
  FROM aid.api_key AS key
  WHERE p_workspace_id IS NULL OR key.workspace_id = p_workspace_id
  ORDER BY key.key_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_keys TO aid_operator;
