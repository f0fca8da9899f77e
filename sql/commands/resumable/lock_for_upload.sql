-- Enters a workspace and takes the locks of commit_uploads, in its order: workspace, quota, and the
-- document that is to get a version, if there is one. False if one of them has been deleted.
CREATE OR REPLACE FUNCTION aid.lock_for_upload(p_workspace_id uuid, p_document_id uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  PERFORM FROM aid.workspace WHERE workspace_id = p_workspace_id AND deleted_at IS NULL FOR KEY SHARE;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  PERFORM FROM aid.quota WHERE workspace_id = p_workspace_id FOR NO KEY UPDATE;

  PERFORM
  FROM aid.document
  WHERE workspace_id = p_workspace_id AND document_id = p_document_id AND deleted_at IS NULL
  FOR NO KEY UPDATE;
  RETURN FOUND OR p_document_id IS NULL;
END
$$;
