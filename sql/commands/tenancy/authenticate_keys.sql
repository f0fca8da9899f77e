-- One row for each digest, in order; the workspace is NULL for an unknown or revoked key.
CREATE OR REPLACE FUNCTION aid.authenticate_keys(p_key_sha256s bytea[])
RETURNS TABLE (
  workspace_id uuid, key_id uuid, can_read boolean, can_write boolean, can_configure boolean,
  max_upload_size bigint, has_quota boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  SELECT key.workspace_id, key.key_id, 'read' = ANY (key.scopes), 'write' = ANY (key.scopes),
         'configure' = ANY (key.scopes),
         (SELECT workspace.max_upload_size
          FROM aid.workspace
          WHERE workspace.workspace_id = key.workspace_id),
         (SELECT true FROM aid.quota WHERE quota.workspace_id = key.workspace_id)
  FROM unnest(p_key_sha256s) WITH ORDINALITY AS presented (sha256, place)
  LEFT JOIN LATERAL (
    SELECT *
    FROM aid.api_key
    WHERE key_sha256 = presented.sha256
      AND CASE
            WHEN revoked_at IS NULL THEN true
            ELSE aid.refuse_revoked_key(api_key.workspace_id, api_key.key_id)
          END
    LIMIT 1
  ) AS key ON true
  ORDER BY presented.place;
END
$$;

GRANT EXECUTE ON FUNCTION aid.authenticate_keys TO aid_api;
