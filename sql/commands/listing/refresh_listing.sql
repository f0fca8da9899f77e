-- Makes a document's row of document_listing that of its latest version, or removes it.
CREATE OR REPLACE FUNCTION aid.refresh_listing(p_workspace_id uuid, p_document_id uuid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE aid.document_listing
  SET name_key = aid.name_key(latest.name), size = latest.size
  FROM aid.latest_of(p_document_id) AS latest
  WHERE document_listing.workspace_id = p_workspace_id AND document_listing.document_id = p_document_id;

  IF NOT FOUND THEN
    DELETE FROM aid.document_listing WHERE workspace_id = p_workspace_id AND document_id = p_document_id;
  END IF;
END
$$;
