-- Returns no row if there is no such key. Revoking again keeps the first time.
CREATE OR REPLACE FUNCTION aid.revoke_admin_key(p_key_id uuid)
RETURNS TABLE (revoked_at text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  UPDATE aid.admin_key AS key
  SET revoked_at = coalesce(key.revoked_at, now())
  WHERE key.key_id = p_key_id
  RETURNING aid.rfc3339(key.revoked_at);
END
$$;

GRANT EXECUTE ON FUNCTION aid.revoke_admin_key TO aid_operator;
