-- Those of a workspace that are not deleted.
CREATE OR REPLACE FUNCTION aid.count_documents(p_workspace_id uuid)
RETURNS TABLE (documents bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT count(*) FROM aid.document WHERE workspace_id = p_workspace_id AND deleted_at IS NULL;
END
$$;

GRANT EXECUTE ON FUNCTION aid.count_documents TO aid_operator;
