-- Gives a blob the block digests that it was stored without. Those that it has are never replaced.
CREATE OR REPLACE FUNCTION aid.store_block_digests(
  p_workspace_id uuid, p_blob_id uuid, p_digests bytea)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  INSERT INTO aid.block_digests (blob_id, workspace_id, digests)
  SELECT blob_id, workspace_id, p_digests
  FROM aid.blob
  WHERE blob_id = p_blob_id AND deleted_at IS NULL
  -- So that they cannot arrive after the blob's erasure.
  FOR NO KEY UPDATE
  ON CONFLICT DO NOTHING;
END
$$;

GRANT EXECUTE ON FUNCTION aid.store_block_digests TO aid_api;
