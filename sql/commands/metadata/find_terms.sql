-- As describe_terms, for whatever has one of these ids or names.
CREATE OR REPLACE FUNCTION aid.find_terms(p_workspace_id uuid, p_ids uuid[], p_name_keys text[])
RETURNS TABLE (terms jsonb)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT aid.describe_terms(p_workspace_id, p_ids || ARRAY(
    SELECT term_id
    FROM aid.term
    WHERE workspace_id = p_workspace_id AND kind = ANY ('{type,person,tag}') AND parent_id IS NULL
      AND name_key = ANY (p_name_keys)));
END
$$;

GRANT EXECUTE ON FUNCTION aid.find_terms TO aid_api;
