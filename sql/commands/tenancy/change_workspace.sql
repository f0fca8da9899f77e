-- Sets those parts of the policy that p_changes names, and answers as read_workspace does.
CREATE OR REPLACE FUNCTION aid.change_workspace(p_workspace_id uuid, p_changes jsonb)
RETURNS TABLE (name text, policy jsonb)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  UPDATE aid.workspace
  SET (allowed_types, denied_types, max_upload_size) = (
        SELECT changed.allowed_types, changed.denied_types, changed.max_upload_size
        FROM jsonb_populate_record(workspace, p_changes) AS changed)
  WHERE workspace_id = p_workspace_id;

  RETURN QUERY SELECT * FROM aid.read_workspace(p_workspace_id);
END
$$;

GRANT EXECUTE ON FUNCTION aid.change_workspace TO aid_api;
