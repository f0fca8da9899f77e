-- For a command that works within one workspace, or across all if it is given none. Only the
-- former is open to a login without the marker role.
CREATE OR REPLACE FUNCTION aid.enter_workspace_or_all(p_workspace_id uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF p_workspace_id IS NULL THEN
    PERFORM aid.enter_background();
  ELSE
    PERFORM aid.enter_workspace(p_workspace_id);
  END IF;
END
$$;
