-- As record_access, for what is done with an admin key or, without one, by an operator's command.
CREATE OR REPLACE FUNCTION aid.record_operation(
  p_workspace_id uuid, p_action text, p_admin_key_id uuid,
  p_subject_id uuid DEFAULT NULL, p_detail text DEFAULT NULL,
  p_document_id uuid DEFAULT NULL, p_version_id uuid DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.record_access(
    p_workspace_id, p_action, p_admin_key_id,
    CASE WHEN p_admin_key_id IS NULL THEN 'operator' ELSE 'admin' END,
    p_document_id, p_version_id, p_subject_id, p_detail);
END
$$;
