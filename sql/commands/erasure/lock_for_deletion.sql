-- Enters a workspace and takes its locks in the order of an upload: workspace, quota, document.
CREATE OR REPLACE FUNCTION aid.lock_for_deletion(p_workspace_id uuid, p_document_id uuid)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);
  PERFORM FROM aid.workspace WHERE workspace_id = p_workspace_id FOR SHARE;
  PERFORM FROM aid.quota WHERE workspace_id = p_workspace_id FOR NO KEY UPDATE;
  PERFORM aid.lock_document(p_workspace_id, p_document_id);
END
$$;
