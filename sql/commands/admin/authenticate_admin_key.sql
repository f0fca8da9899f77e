-- No row for an unknown digest. The use of a revoked key is counted apart.
CREATE OR REPLACE FUNCTION aid.authenticate_admin_key(p_key_sha256 bytea)
RETURNS TABLE (key_id uuid, is_revoked boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  SELECT key.key_id, key.revoked_at IS NOT NULL
  FROM aid.admin_key AS key
  WHERE key_sha256 = p_key_sha256;
END
$$;

GRANT EXECUTE ON FUNCTION aid.authenticate_admin_key TO aid_admin;
