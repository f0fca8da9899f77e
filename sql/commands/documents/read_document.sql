-- A row for each of a document's newest versions, oldest first.
CREATE OR REPLACE FUNCTION aid.read_document(
  p_workspace_id uuid, p_document_id uuid, p_most_versions integer)
RETURNS SETOF aid.document_detail
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT *
  FROM (SELECT *
        FROM aid.document_detail
        WHERE document_id = p_document_id
        ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
        LIMIT p_most_versions) AS newest
  ORDER BY version_number, rescan_number;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_document TO aid_api;
