-- Closes an open upload without a version. p_outcome says why.
CREATE OR REPLACE FUNCTION aid.abandon_resumable(p_workspace_id uuid, p_upload_id uuid, p_outcome text)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  IF p_outcome IN ('terminated', 'upload_too_large', 'pieces_lost') THEN
    PERFORM aid.enter_workspace(p_workspace_id);
    PERFORM aid.close_resumables(p_workspace_id, ARRAY[p_upload_id], p_outcome);
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.abandon_resumable TO aid_api;
