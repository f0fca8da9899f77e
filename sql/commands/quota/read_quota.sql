-- No row means that the workspace has no quota. The backlog is counted only up to its limit.
-- Unfinished uploads count as stored.
CREATE OR REPLACE FUNCTION aid.read_quota(p_workspace_id uuid)
RETURNS TABLE (
  max_stored_bytes bigint, stored_bytes bigint, max_files bigint, stored_files bigint,
  max_backlog bigint, backlog bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT max_stored_bytes, stored_bytes + reserved.bytes, max_files, stored_files + reserved.files,
         max_backlog,
         (SELECT count(*)
          FROM (SELECT
                FROM aid.version_with_hold
                WHERE workspace_id = p_workspace_id AND version_number > 0
                  AND security_status IN ('pending', 'scanning') AND NOT is_deleted
                LIMIT coalesce(max_backlog, 0)) AS waiting)
  FROM aid.quota, aid.read_reserved(p_workspace_id) AS reserved
  WHERE workspace_id = p_workspace_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_quota TO aid_api, aid_admin, aid_operator;
