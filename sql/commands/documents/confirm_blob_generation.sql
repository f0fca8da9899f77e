-- Records that the bytes of a generation, as after a copy or restore, have the old digest. That
-- opens a gate which damage had closed.
CREATE OR REPLACE FUNCTION aid.confirm_blob_generation(
  p_workspace_id uuid, p_blob_id uuid, p_sha256 bytea, p_generation text)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  UPDATE aid.blob
  SET generation = p_generation, damaged_at = NULL
  WHERE blob_id = p_blob_id AND sha256 = p_sha256;
END
$$;

GRANT EXECUTE ON FUNCTION aid.confirm_blob_generation TO aid_api, aid_repair, aid_operator;
