-- A page of documents, each as its latest version. See filter_documents.
CREATE OR REPLACE FUNCTION aid.list_documents(
  p_workspace_id uuid, p_filter jsonb, p_last uuid, p_limit integer,
  p_sort text DEFAULT '-created_at', p_last_value text DEFAULT NULL)
RETURNS SETOF aid.document_detail
-- STABLE gives every read one snapshot, so an item always matches the filter.
LANGUAGE plpgsql STABLE AS $$
DECLARE
  page uuid[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);
  page := aid.filter_documents(p_workspace_id, p_filter, p_sort, p_last, p_last_value, p_limit);

  -- Not through latest_of: starting its plan takes far longer than reading one row.
  RETURN QUERY
  SELECT latest.*
  FROM unnest(page) WITH ORDINALITY AS listed (document_id, place),
       LATERAL (SELECT *
                FROM aid.document_detail
                WHERE document_id = listed.document_id
                ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
                LIMIT 1) AS latest
  ORDER BY listed.place;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_documents TO aid_api;
