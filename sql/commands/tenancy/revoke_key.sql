-- Returns no row if there is no such key, or if a workspace is given and the key is another's.
-- Revoking again keeps the first time.
CREATE OR REPLACE FUNCTION aid.revoke_key(
  p_key_id uuid, p_workspace_id uuid DEFAULT NULL, p_admin_key_id uuid DEFAULT NULL)
RETURNS TABLE (revoked_at text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  holder uuid := (SELECT workspace_id FROM aid.api_key WHERE key_id = p_key_id);
BEGIN
  IF holder <> p_workspace_id THEN
    RETURN;
  END IF;
  PERFORM aid.enter_workspace(holder);

  UPDATE aid.api_key SET revoked_at = now() WHERE key_id = p_key_id AND revoked_at IS NULL;
  IF FOUND THEN
    PERFORM aid.record_operation(holder, 'key_revoked', p_admin_key_id, p_key_id);

    -- Its tickets end with it, so nobody could finish these.
    PERFORM aid.close_resumables(holder, array_agg(upload_id), 'terminated')
    FROM aid.resumable_upload
    WHERE workspace_id = holder AND outcome IS NULL
      AND p_key_id = (SELECT key_id FROM aid.pass WHERE token_sha256 = ticket_sha256);
  END IF;

  RETURN QUERY SELECT aid.rfc3339(revoked_at) FROM aid.api_key WHERE key_id = p_key_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.revoke_key TO aid_operator, aid_admin;
