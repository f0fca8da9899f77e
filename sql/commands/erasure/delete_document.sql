-- The outcome is "changed", "not_found" or "revision_mismatch", as for change_document, or "legal_hold".
CREATE OR REPLACE FUNCTION aid.delete_document(
  p_workspace_id uuid, p_document_id uuid, p_revisions bigint[], p_correlation_id text,
  p_key_id uuid DEFAULT NULL)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.lock_for_deletion(p_workspace_id, p_document_id);

  outcome := aid.check_revision(p_workspace_id, p_document_id, p_revisions);
  IF outcome IS NULL THEN
    IF aid.delete_versions(p_workspace_id, p_document_id, NULL, p_correlation_id, 'request', p_key_id)
    THEN
      outcome := 'changed';
    ELSE
      outcome := 'legal_hold';
      PERFORM aid.record_access(p_workspace_id, 'deletion_refused', p_key_id, 'key', p_document_id,
                                p_detail => outcome);
    END IF;
  END IF;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.delete_document TO aid_api;
