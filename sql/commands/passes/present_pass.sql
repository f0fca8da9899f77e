-- What a pass allows. No row if it is unknown, is for another purpose, or its key is revoked.
CREATE OR REPLACE FUNCTION aid.present_pass(p_token_sha256 bytea, p_purpose text)
RETURNS TABLE (
  workspace_id uuid, has_expired boolean, version_id uuid, document_id uuid, reference text,
  max_size bigint, has_quota boolean, allowed_origins jsonb, key_id uuid)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  SELECT pass.workspace_id, pass.expires_at <= now(), pass.version_id, pass.document_id,
         pass.reference, least(pass.max_size, workspace.max_upload_size),
         (SELECT true FROM aid.quota WHERE quota.workspace_id = pass.workspace_id),
         to_jsonb(workspace.allowed_origins), pass.key_id
  FROM aid.pass,
       LATERAL (SELECT * FROM aid.workspace AS own WHERE own.workspace_id = pass.workspace_id LIMIT 1)
         AS workspace
  WHERE token_sha256 = p_token_sha256 AND purpose = p_purpose
    AND (SELECT revoked_at IS NULL FROM aid.api_key WHERE api_key.key_id = pass.key_id);
END
$$;

GRANT EXECUTE ON FUNCTION aid.present_pass TO aid_api;
