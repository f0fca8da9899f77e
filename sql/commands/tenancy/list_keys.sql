-- The keys of one workspace, or of all if it is NULL, oldest first. Never their digests.
CREATE OR REPLACE FUNCTION aid.list_keys(
  p_workspace_id uuid, p_after uuid DEFAULT NULL, p_limit integer DEFAULT NULL)
RETURNS TABLE (
  key_id uuid, workspace_id uuid, label text, can_read boolean, can_write boolean,
  can_configure boolean, created_at text, revoked_at text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  -- Set apart, so that one workspace's keys are found by their index, and not by a walk over all.
  WITH key AS MATERIALIZED (
    SELECT * FROM aid.api_key WHERE workspace_id = p_workspace_id
    UNION ALL
    SELECT * FROM aid.api_key WHERE p_workspace_id IS NULL
  )
  SELECT key_id, workspace_id, label,
         'read' = ANY (scopes), 'write' = ANY (scopes), 'configure' = ANY (scopes),
         aid.rfc3339(created_at), aid.rfc3339(revoked_at)
  FROM key
  WHERE p_after IS NULL OR key_id > p_after
  ORDER BY key_id
  LIMIT p_limit;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_keys TO aid_operator, aid_admin;
