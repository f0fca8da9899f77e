-- Sets those limits that p_changes names; a null lifts one. Answers as read_quota does.
CREATE OR REPLACE FUNCTION aid.set_quota(p_workspace_id uuid, p_changes jsonb)
RETURNS TABLE (max_stored_bytes bigint, stored_bytes bigint, max_backlog bigint, backlog bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  -- It shuts out the commits of uploads, so that none falls between this sum and their counting.
  PERFORM FROM aid.workspace WHERE workspace_id = p_workspace_id FOR UPDATE;

  IF NOT EXISTS (SELECT FROM aid.quota WHERE workspace_id = p_workspace_id) THEN
    INSERT INTO aid.quota (workspace_id, stored_bytes)
    SELECT p_workspace_id, coalesce(sum(size), 0)
    FROM aid.version_with_hold
    WHERE workspace_id = p_workspace_id AND version_number > 0 AND rescan_number = 0
      AND NOT is_deleted;
  END IF;

  UPDATE aid.quota
  SET (max_stored_bytes, max_backlog) = (
        SELECT changed.max_stored_bytes, changed.max_backlog
        FROM jsonb_populate_record(quota, p_changes) AS changed)
  WHERE workspace_id = p_workspace_id;

  RETURN QUERY SELECT * FROM aid.read_quota(p_workspace_id);

  DELETE FROM aid.quota
  WHERE workspace_id = p_workspace_id AND max_stored_bytes IS NULL AND max_backlog IS NULL;
END
$$;

GRANT EXECUTE ON FUNCTION aid.set_quota TO aid_operator;
