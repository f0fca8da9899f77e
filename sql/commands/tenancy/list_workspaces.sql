-- Oldest first. Without a limit it lists all.
CREATE OR REPLACE FUNCTION aid.list_workspaces(
  p_after uuid DEFAULT NULL, p_limit integer DEFAULT NULL)
RETURNS TABLE (workspace_id uuid, name text, external_id text, created_at text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  SELECT workspace_id, name, external_id, aid.rfc3339(created_at)
  FROM aid.workspace
  WHERE deleted_at IS NULL
    AND workspace_id > coalesce(p_after, '00000000-0000-0000-0000-000000000000')
  ORDER BY workspace_id
  LIMIT p_limit;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_workspaces TO aid_reporter, aid_admin;
