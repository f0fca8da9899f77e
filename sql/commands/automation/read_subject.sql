-- For a dry run: what the gate says of a document's latest version, and describe_subject.
CREATE OR REPLACE FUNCTION aid.read_subject(
  p_workspace_id uuid, p_document_id uuid, p_fact_type text)
RETURNS TABLE (security_status text, reason text, payload text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT gate.security_status, gate.reason, aid.describe_subject(latest.version_id, p_fact_type)
  FROM aid.latest_of(p_document_id) AS latest,
       aid.open_content(p_workspace_id, latest.version_id) AS gate;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_subject TO aid_api;
