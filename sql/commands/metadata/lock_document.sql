-- Holds a document and its workspace's terms, rules and webhooks as they are until the commit.
-- Returns the revision, or NULL if there is no such document. The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.lock_document(p_workspace_id uuid, p_document_id uuid) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM aid.workspace WHERE workspace_id = p_workspace_id FOR SHARE;

  RETURN (SELECT revision
          FROM aid.document
          WHERE workspace_id = p_workspace_id AND document_id = p_document_id AND deleted_at IS NULL
          FOR NO KEY UPDATE);
END
$$;
