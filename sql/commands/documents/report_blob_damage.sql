-- Records that the bytes of a generation are not the uploaded ones, which closes the gate.
CREATE OR REPLACE FUNCTION aid.report_blob_damage(
  p_workspace_id uuid, p_blob_id uuid, p_generation text)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  UPDATE aid.blob
  SET generation = p_generation, damaged_at = coalesce(damaged_at, now())
  WHERE blob_id = p_blob_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.report_blob_damage TO aid_api, aid_repair, aid_operator;
