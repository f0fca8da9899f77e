-- A page of a workspace's unfinished uploads, newest first, those behind tickets too.
CREATE OR REPLACE FUNCTION aid.list_resumables(p_workspace_id uuid, p_before uuid, p_limit integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  moment timestamptz := now();
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  WITH unfinished AS MATERIALIZED (
    SELECT *
    FROM aid.resumable_upload
    WHERE workspace_id = p_workspace_id AND outcome IS NULL AND expires_at > moment
  )
  SELECT json_build_object(
           'upload_id', upload_id, 'name', name, 'reference', reference, 'document_id', document_id,
           'size', size, 'received', received, 'expires_at', aid.rfc3339(expires_at),
           'via', CASE WHEN ticket_sha256 IS NULL THEN 'key' ELSE 'ticket' END)
  FROM unfinished
  WHERE p_before IS NULL OR upload_id < p_before
  ORDER BY upload_id DESC
  LIMIT p_limit;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_resumables TO aid_api;
