-- The workspaces that have this id, this external id or this name. A NULL matches none.
CREATE OR REPLACE FUNCTION aid.find_workspaces(p_workspace_id uuid, p_external_id text, p_name text)
RETURNS TABLE (workspace_id uuid, name text, external_id text, created_at text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  SELECT workspace_id, name, external_id, aid.rfc3339(created_at)
  FROM (SELECT * FROM aid.workspace WHERE workspace_id = p_workspace_id
        UNION
        SELECT * FROM aid.workspace WHERE external_id = p_external_id
        UNION
        SELECT * FROM aid.workspace WHERE name = p_name) AS candidate
  WHERE deleted_at IS NULL
  ORDER BY workspace_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.find_workspaces TO aid_reporter, aid_admin;
