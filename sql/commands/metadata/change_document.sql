-- Applies a person's changes together or not at all. p_revisions, unless it is NULL, are those that
-- the person takes the document to have. See apply_change. The outcome is "changed", "not_found",
-- "revision_mismatch", or "conflict" if a term or the document's type is no longer what it was.
--
-- p_legal_hold places or lifts the hold. It is no change of apply_change, so that no rule can make it.
-- Lifting is "hold_needs_configure" unless the key has that scope.
CREATE OR REPLACE FUNCTION aid.change_document(
  p_workspace_id uuid, p_document_id uuid, p_revisions bigint[], p_changes jsonb,
  p_legal_hold boolean DEFAULT NULL, p_key_id uuid DEFAULT NULL)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  latest uuid;
  change jsonb;
  has_changed boolean := false;
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);
  outcome := aid.check_revision(p_workspace_id, p_document_id, p_revisions);
  IF outcome IS NULL AND p_legal_hold <> (
    SELECT legal_hold FROM aid.document WHERE workspace_id = p_workspace_id AND document_id = p_document_id
  ) THEN
    outcome := aid.set_legal_hold(p_workspace_id, p_document_id, p_legal_hold, p_key_id);
    has_changed := true;
  END IF;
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
