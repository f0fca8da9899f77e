CREATE OR REPLACE FUNCTION aid.list_workspaces()
RETURNS TABLE (workspace_id uuid, name text, created_at text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT workspace.workspace_id, workspace.name, aid.rfc3339(workspace.created_at)
  FROM aid.workspace
  WHERE deleted_at IS NULL
  ORDER BY workspace.workspace_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_workspaces TO aid_reporter;
