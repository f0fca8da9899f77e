-- Sets those parts of the policy that p_changes names, and answers as read_workspace does.
CREATE OR REPLACE FUNCTION aid.change_workspace(p_workspace_id uuid, p_changes jsonb)
RETURNS TABLE (name text, policy jsonb)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  IF NOT aid.lock_workspace(p_workspace_id) THEN
    RETURN;
  END IF;

  UPDATE aid.workspace
  SET (allowed_types, denied_types, max_upload_size, extract_text, ocr_languages,
       allowed_origins, refuse, allowed_extensions, check_members, max_pixels,
       accept_passwords) = (
        SELECT changed.allowed_types, changed.denied_types, changed.max_upload_size,
               changed.extract_text, changed.ocr_languages, changed.allowed_origins,
               changed.refuse, changed.allowed_extensions, changed.check_members,
               changed.max_pixels, changed.accept_passwords
        FROM jsonb_populate_record(workspace, p_changes) AS changed)
  WHERE workspace_id = p_workspace_id;

  PERFORM aid.subscribe(p_workspace_id, 'text', NULL,
                        ARRAY[CASE WHEN extract_text THEN 'document_version.clean' END])
  FROM aid.workspace
  WHERE workspace_id = p_workspace_id;

  RETURN QUERY SELECT * FROM aid.read_workspace(p_workspace_id);
END
$$;

GRANT EXECUTE ON FUNCTION aid.change_workspace TO aid_api;
