-- Returns no row if there is no such workspace.
CREATE OR REPLACE FUNCTION aid.create_key(
  p_workspace_id uuid, p_key_sha256 bytea, p_label text, p_scopes text[],
  p_admin_key_id uuid DEFAULT NULL)
RETURNS TABLE (workspace_id uuid, key_id uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  INSERT INTO aid.api_key AS key (workspace_id, key_sha256, label, scopes)
  SELECT workspace.workspace_id, p_key_sha256, p_label, p_scopes
  FROM aid.workspace
  WHERE workspace.workspace_id = p_workspace_id AND deleted_at IS NULL
  FOR KEY SHARE
  RETURNING key.workspace_id, key.key_id INTO workspace_id, key_id;

  IF FOUND THEN
    PERFORM aid.record_operation(p_workspace_id, 'key_created', p_admin_key_id, key_id,
                                 array_to_string(p_scopes, ','));
    RETURN NEXT;
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.create_key TO aid_operator, aid_admin;
