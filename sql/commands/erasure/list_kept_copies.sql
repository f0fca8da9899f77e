-- Erased blobs of which the store keeps a copy, oldest first. A NULL workspace stands for all.
CREATE OR REPLACE FUNCTION aid.list_kept_copies(p_workspace_id uuid, p_most integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT aid.describe_kept_copy(blob)
  FROM aid.blob
  WHERE kept_reason IS NOT NULL AND coalesce(workspace_id = p_workspace_id, true)
  ORDER BY blob_id
  LIMIT p_most;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_kept_copies TO aid_reporter;
