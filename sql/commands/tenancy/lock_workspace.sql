-- Enters a workspace to change its terms, rules or webhooks. Such changes go one after another,
-- and never beside a change of metadata, which rests on them. Uploads are not held up.
-- False if it has been deleted since the request's key was checked: nothing would erase the change.
CREATE OR REPLACE FUNCTION aid.lock_workspace(p_workspace_id uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);
  PERFORM FROM aid.workspace
  WHERE workspace_id = p_workspace_id AND deleted_at IS NULL
  FOR NO KEY UPDATE;
  RETURN FOUND;
END
$$;
