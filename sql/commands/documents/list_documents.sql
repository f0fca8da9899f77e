-- A page of documents, newest first, each as its latest version. p_before ends the last page.
CREATE OR REPLACE FUNCTION aid.list_documents(
  p_workspace_id uuid, p_security_status text, p_before uuid, p_limit integer)
RETURNS SETOF aid.document_detail
-- STABLE gives both reads one snapshot, so an item always matches the filter.
LANGUAGE plpgsql STABLE AS $$
DECLARE
  below uuid := coalesce(p_before, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
  page uuid[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  IF p_security_status IS NULL THEN
    page := ARRAY(
      SELECT document_id
      FROM aid.document
      WHERE workspace_id = p_workspace_id AND document_id < below
      ORDER BY document_id DESC
      LIMIT p_limit);
  ELSE
    page := ARRAY(
      SELECT document_id
      FROM aid.document_version AS version
      WHERE workspace_id = p_workspace_id
        AND security_status = p_security_status
        AND document_id < below
        AND version_number > 0
        AND superseded_by IS NULL
        AND version_number = (SELECT version_number
                              FROM aid.document_version
                              WHERE document_id = version.document_id
                              ORDER BY workspace_id DESC, version_number DESC
                              LIMIT 1)
      ORDER BY document_id DESC
      LIMIT p_limit);
  END IF;

  RETURN QUERY
  SELECT latest.*
  FROM unnest(page) AS listed (document_id),
       LATERAL (SELECT *
                FROM aid.document_detail
                WHERE document_id = listed.document_id
                ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
                LIMIT 1) AS latest
  ORDER BY latest.document_id DESC;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_documents TO aid_api;
