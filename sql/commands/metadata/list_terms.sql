-- As describe_terms, for the next types, people or tags after p_after, by name.
CREATE OR REPLACE FUNCTION aid.list_terms(
  p_workspace_id uuid, p_kind text, p_after text, p_limit integer)
RETURNS TABLE (terms jsonb)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT aid.describe_terms(p_workspace_id, ARRAY(
    SELECT term_id
    FROM aid.term
    WHERE workspace_id = p_workspace_id AND kind = p_kind AND parent_id IS NULL
      AND name_key > p_after
    ORDER BY name_key
    LIMIT p_limit));
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_terms TO aid_api;
