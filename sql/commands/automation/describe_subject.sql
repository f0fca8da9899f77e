-- All that the rules on one fact are decided from, as of one snapshot. NULL if the version's gate
-- is closed. The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.describe_subject(p_version_id uuid, p_fact_type text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  version aid.document_detail;
  rules aid.rule[];
BEGIN
  SELECT * INTO version FROM aid.document_detail WHERE version_id = p_version_id AND is_released;
  IF NOT FOUND THEN
    RETURN NULL;
  END IF;

  rules := ARRAY(
    SELECT rule
    FROM aid.rule
    WHERE workspace_id = version.workspace_id AND fact_type = p_fact_type
      -- A rescan is the same upload, and a second run would undo what people have corrected since.
      AND rule_id <> ALL (ARRAY(
        SELECT run.rule_id
        FROM aid.automation_run AS run
        WHERE version.rescan_number > 0 AND run.document_id = version.document_id
          AND version.version_number = (
                SELECT version_number FROM aid.document_version WHERE version_id = run.version_id)))
    ORDER BY rule_id);

  RETURN (version.metadata || jsonb_build_object(
    'name', version.name,
    'uploaded_name', version.uploaded_name,
    'size', version.size,
    'media_type', version.media_type,
    'findings', jsonb_path_query_array(version.findings, '$[*].kind'),
    'created_at', version.created_at,
    'text', (SELECT array_to_string(passages, '')
             FROM aid.version_text
             WHERE version_id = p_version_id AND obstacle IS NULL
               AND p_fact_type = 'document_version.text_extracted'),
    -- Nothing promises order, so a newer version may have had its turn.
    'is_outdated', EXISTS (
      SELECT
      FROM aid.automation_run AS run
      WHERE document_id = version.document_id AND fact_type = p_fact_type
        AND version.version_number < (
              SELECT version_number FROM aid.document_version WHERE version_id = run.version_id)),
    'rules', ARRAY(
      SELECT jsonb_build_object('rule_id', rule_id, 'definition', definition) FROM unnest(rules)),
    'terms', aid.describe_terms(version.workspace_id, ARRAY(SELECT unnest(uses) FROM unnest(rules)))
  ))::text;
END
$$;
