-- Shuts a workspace at once: no key, ticket or link works, and nothing is sent or tagged. Its
-- documents follow by prune_deleted_workspaces.
CREATE OR REPLACE FUNCTION aid.delete_workspace(p_workspace_id uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  -- It shuts out the commits of uploads, so that none lands behind the walk.
  PERFORM FROM aid.workspace WHERE workspace_id = p_workspace_id FOR UPDATE;

  UPDATE aid.workspace
  SET deleted_at = now(), deleted_up_to = '00000000-0000-0000-0000-000000000000',
      name = '', allowed_origins = '{}'
  WHERE workspace_id = p_workspace_id AND deleted_at IS NULL;

  UPDATE aid.api_key
  SET revoked_at = coalesce(revoked_at, now()), label = ''
  WHERE workspace_id = p_workspace_id;

  UPDATE aid.bucket SET removed_at = now() WHERE workspace_id = p_workspace_id AND removed_at IS NULL;

  -- No index leads there, but passes are few: they expire.
  DELETE FROM aid.pass WHERE workspace_id = p_workspace_id;
  DELETE FROM aid.subscription WHERE workspace_id = p_workspace_id;
  DELETE FROM aid.rule WHERE workspace_id = p_workspace_id;
  DELETE FROM aid.webhook WHERE workspace_id = p_workspace_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.delete_workspace TO aid_operator;
