-- Keeps the "findings", "members" and "message" of a scan's result. An honest worker's are well
-- within the bounds. The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.record_scan_detail(p_version_id uuid, p_result jsonb) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF octet_length(p_result::text) > 2000000 THEN
    RAISE program_limit_exceeded USING MESSAGE = 'the result of a scan is too large';
  END IF;

  INSERT INTO aid.scan_detail (version_id, workspace_id, findings, members, message)
  SELECT version_id, workspace_id,
         jsonb_path_query_array(p_result, '$.findings[*]'),
         jsonb_path_query_array(p_result, '$.members[*]'),
         p_result ->> 'message'
  FROM aid.version_name
  WHERE version_id = p_version_id;
END
$$;
