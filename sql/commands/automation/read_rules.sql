-- One rule, or all of a workspace in their order, each with the terms that it names.
CREATE OR REPLACE FUNCTION aid.read_rules(p_workspace_id uuid, p_rule_id uuid)
RETURNS TABLE (rule_id uuid, definition jsonb, terms jsonb, created_at text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT rule_id, definition, aid.describe_terms(p_workspace_id, uses), aid.rfc3339(created_at)
  FROM aid.rule
  WHERE workspace_id = p_workspace_id AND coalesce(rule_id = p_rule_id, true)
  ORDER BY rule_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_rules TO aid_api;
