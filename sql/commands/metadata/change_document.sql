-- Applies a person's changes together or not at all. p_revisions, unless it is NULL, are those that
-- the person takes the document to have. See apply_change. The outcome is "changed", "not_found",
-- "revision_mismatch", or "conflict" if a term or the document's type is no longer what it was.
CREATE OR REPLACE FUNCTION aid.change_document(
  p_workspace_id uuid, p_document_id uuid, p_revisions bigint[], p_changes jsonb)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  latest uuid;
  change jsonb;
  has_changed boolean := false;
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);
  outcome := aid.check_revision(p_workspace_id, p_document_id, p_revisions);
  IF outcome IS NOT NULL THEN
    RETURN NEXT;
    RETURN;
  END IF;

  latest := (SELECT version_id FROM aid.latest_of(p_document_id));
  FOR change IN SELECT jsonb_array_elements(p_changes) LOOP
    IF aid.apply_change(p_workspace_id, p_document_id, latest, change) THEN
      has_changed := true;
    END IF;
  END LOOP;

  UPDATE aid.document
  SET revision = revision + 1
  WHERE workspace_id = p_workspace_id AND document_id = p_document_id AND has_changed;
  RETURN QUERY SELECT 'changed';
EXCEPTION WHEN foreign_key_violation THEN
  RETURN QUERY SELECT 'conflict';
END
$$;

GRANT EXECUTE ON FUNCTION aid.change_document TO aid_api;
