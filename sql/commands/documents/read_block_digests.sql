-- The gate for a download that is under way: the digests of its next blocks, in hex, or NULL if the
-- blob has none. No row if the version is no longer released.
CREATE OR REPLACE FUNCTION aid.read_block_digests(
  p_workspace_id uuid, p_version_id uuid, p_first_block integer, p_most integer)
RETURNS TABLE (digests text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  digest_size CONSTANT integer := 32;
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT (SELECT encode(substr(stored.digests, 1 + digest_size * p_first_block, digest_size * p_most),
                        'hex')
          FROM aid.block_digests AS stored
          WHERE stored.blob_id = version.blob_id)
  FROM aid.version_with_hold AS version
  WHERE version_id = p_version_id AND is_released;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_block_digests TO aid_api;
