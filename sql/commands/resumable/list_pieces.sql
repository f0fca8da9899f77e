-- The pieces of an open upload, in order.
CREATE OR REPLACE FUNCTION aid.list_pieces(p_workspace_id uuid, p_upload_id uuid)
RETURNS TABLE (blob_id uuid, sha256 text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT blob_id, encode(sha256, 'hex')
  FROM aid.upload_piece
  WHERE upload_id = p_upload_id
    AND (SELECT outcome IS NULL FROM aid.resumable_upload WHERE upload_id = p_upload_id)
  ORDER BY start;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_pieces TO aid_api;
