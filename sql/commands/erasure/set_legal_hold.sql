-- Places or lifts a legal hold, and returns NULL, or else the outcome of change_document. The caller
-- holds the document.
CREATE OR REPLACE FUNCTION aid.set_legal_hold(
  p_workspace_id uuid, p_document_id uuid, p_is_held boolean, p_key_id uuid)
RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  -- The deletion found no hold, and is on its way to this document.
  IF (SELECT deleted_at IS NOT NULL FROM aid.workspace WHERE workspace_id = p_workspace_id) THEN
    RETURN 'not_found';
  END IF;

  IF NOT p_is_held AND NOT EXISTS (
    SELECT
    FROM aid.api_key
    WHERE key_id = p_key_id AND workspace_id = p_workspace_id AND 'configure' = ANY (scopes)
  ) THEN
    PERFORM aid.record_access(p_workspace_id, 'legal_hold_lift_refused', p_key_id, 'key', p_document_id);
    RETURN 'hold_needs_configure';
  END IF;

  UPDATE aid.document
  SET legal_hold = p_is_held
  WHERE workspace_id = p_workspace_id AND document_id = p_document_id;

  PERFORM aid.record_access(
    p_workspace_id, CASE WHEN p_is_held THEN 'legal_hold_placed' ELSE 'legal_hold_lifted' END,
    p_key_id, 'key', p_document_id);
  RETURN NULL;
END
$$;
