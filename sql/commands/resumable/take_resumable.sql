-- Makes p_writer the one request that may append to an open upload which stands at p_start. Says
-- whether it has.
CREATE OR REPLACE FUNCTION aid.take_resumable(
  p_workspace_id uuid, p_upload_id uuid, p_start bigint, p_writer uuid)
RETURNS TABLE (is_taken boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);
  -- A crash that undoes it only makes the request's next piece fail.
  PERFORM aid.commit_without_waiting();

  UPDATE aid.resumable_upload
  SET writer = p_writer
  WHERE upload_id = p_upload_id AND outcome IS NULL AND received = p_start;
  RETURN QUERY SELECT FOUND;
END
$$;

GRANT EXECUTE ON FUNCTION aid.take_resumable TO aid_api;
