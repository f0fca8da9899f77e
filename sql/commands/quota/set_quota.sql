-- Sets those limits that p_changes names; a null lifts one. Answers as read_quota does.
CREATE OR REPLACE FUNCTION aid.set_quota(
  p_workspace_id uuid, p_changes jsonb, p_admin_key_id uuid DEFAULT NULL)
RETURNS TABLE (
  max_stored_bytes bigint, stored_bytes bigint, max_files bigint, stored_files bigint,
  max_backlog bigint, backlog bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  changed_limits text := aid.members_named(p_changes, '["max_stored_bytes", "max_files", "max_backlog"]');
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  -- It shuts out the commits of uploads, so that none falls between this sum and their counting.
  PERFORM FROM aid.workspace WHERE workspace_id = p_workspace_id FOR UPDATE;

  IF NOT EXISTS (SELECT FROM aid.quota WHERE workspace_id = p_workspace_id) THEN
    INSERT INTO aid.quota (workspace_id, stored_bytes, stored_files)
    SELECT p_workspace_id, bytes, files FROM aid.count_stored(p_workspace_id);
  END IF;

  UPDATE aid.quota
  SET (max_stored_bytes, max_files, max_backlog) = (
        SELECT changed.max_stored_bytes, changed.max_files, changed.max_backlog
        FROM jsonb_populate_record(quota, p_changes) AS changed)
  WHERE workspace_id = p_workspace_id;

  IF changed_limits IS NOT NULL THEN
    PERFORM aid.record_operation(p_workspace_id, 'quota_changed', p_admin_key_id, NULL, changed_limits);
  END IF;

  RETURN QUERY SELECT * FROM aid.read_quota(p_workspace_id);

  DELETE FROM aid.quota
  WHERE workspace_id = p_workspace_id AND num_nonnulls(max_stored_bytes, max_files, max_backlog) = 0;
END
$$;

GRANT EXECUTE ON FUNCTION aid.set_quota TO aid_admin, aid_operator;
