-- Locks a document for a client's request. NULL if it is there and, unless p_revisions is NULL, at
-- one of those. Otherwise the outcome of the request.
CREATE OR REPLACE FUNCTION aid.check_revision(
  p_workspace_id uuid, p_document_id uuid, p_revisions bigint[])
RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  revision bigint := aid.lock_document(p_workspace_id, p_document_id);
BEGIN
  RETURN CASE
           WHEN revision IS NULL             THEN 'not_found'
           WHEN revision <> ALL (p_revisions) THEN 'revision_mismatch'
         END;
END
$$;
