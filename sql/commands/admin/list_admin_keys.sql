-- Oldest first. Never their digests.
CREATE OR REPLACE FUNCTION aid.list_admin_keys()
RETURNS TABLE (key_id uuid, label text, created_at text, revoked_at text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  SELECT key.key_id, key.label, aid.rfc3339(key.created_at), aid.rfc3339(key.revoked_at)
  FROM aid.admin_key AS key
  ORDER BY key.key_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_admin_keys TO aid_operator;
