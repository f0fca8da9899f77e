-- The outcome is "changed", "not_found" or "revision_mismatch", as for change_document.
CREATE OR REPLACE FUNCTION aid.delete_document(
  p_workspace_id uuid, p_document_id uuid, p_revisions bigint[], p_correlation_id text)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.lock_for_deletion(p_workspace_id, p_document_id);

  outcome := aid.check_revision(p_workspace_id, p_document_id, p_revisions);
  IF outcome IS NULL THEN
    PERFORM aid.delete_versions(p_workspace_id, p_document_id, NULL, p_correlation_id, false);
    outcome := 'changed';
  END IF;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.delete_document TO aid_api;
