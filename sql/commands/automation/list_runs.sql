-- A page of runs with their steps, newest first. A NULL filter matches everything.
CREATE OR REPLACE FUNCTION aid.list_runs(
  p_workspace_id uuid, p_document_id uuid, p_rule_id uuid, p_before uuid, p_limit integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  below uuid := coalesce(p_before, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT json_build_object(
    'run_id', run_id, 'rule_id', rule_id, 'rule_name', rule_name, 'on', fact_type,
    'document_id', document_id, 'version_id', version_id, 'depth', depth, 'status', status,
    'created_at', aid.rfc3339(created_at),
    'steps', ARRAY(
      SELECT json_build_object(
        'action', action, 'field', field, 'value', value, 'outcome', outcome, 'reason', reason)
      FROM aid.automation_step
      WHERE run_id = run.run_id
      ORDER BY place))
  -- One branch applies, and each has its index.
  FROM ((SELECT * FROM aid.automation_run
         WHERE document_id = p_document_id AND run_id < below
           AND coalesce(rule_id = p_rule_id, true)
           AND EXISTS (SELECT FROM aid.latest_of(document_id))
         ORDER BY run_id DESC LIMIT p_limit)
        UNION ALL
        (SELECT * FROM aid.automation_run
         WHERE p_document_id IS NULL AND rule_id = p_rule_id AND run_id < below
           AND EXISTS (SELECT FROM aid.latest_of(document_id))
         ORDER BY run_id DESC LIMIT p_limit)
        UNION ALL
        (SELECT * FROM aid.automation_run
         WHERE p_document_id IS NULL AND p_rule_id IS NULL
           AND workspace_id = p_workspace_id AND run_id < below
           AND EXISTS (SELECT FROM aid.latest_of(document_id))
         ORDER BY run_id DESC LIMIT p_limit)) AS run
  ORDER BY run_id DESC;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_runs TO aid_api;
