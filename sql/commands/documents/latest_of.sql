-- A document as its latest version.
CREATE OR REPLACE FUNCTION aid.latest_of(p_document_id uuid) RETURNS SETOF aid.document_detail
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY
  SELECT *
  FROM aid.document_detail
  WHERE document_id = p_document_id
  ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
  LIMIT 1;
END
$$;

GRANT EXECUTE ON FUNCTION aid.latest_of TO aid_api;
