-- Adds an entry to the access log, in the transaction that does what it tells of. The caller has
-- entered the workspace. p_detail is never a user's text.
CREATE OR REPLACE FUNCTION aid.record_access(
  p_workspace_id uuid, p_action text, p_key_id uuid, p_via text,
  p_document_id uuid DEFAULT NULL, p_version_id uuid DEFAULT NULL, p_subject_id uuid DEFAULT NULL,
  p_detail text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  moment timestamptz := clock_timestamp();
BEGIN
  INSERT INTO aid.access_entry
    (workspace_id, entry_id, at, action, via, key_id, document_id, version_id, subject_id, detail)
  VALUES (p_workspace_id, aid.new_entry_id(moment), moment, p_action, p_via, p_key_id,
          p_document_id, p_version_id, p_subject_id, p_detail);
END
$$;
