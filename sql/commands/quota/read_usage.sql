-- What counts against a quota, whether or not the workspace has one.
CREATE OR REPLACE FUNCTION aid.read_usage(p_workspace_id uuid)
RETURNS TABLE (stored_bytes bigint, stored_files bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY SELECT quota.stored_bytes, quota.stored_files FROM aid.read_quota(p_workspace_id) AS quota;

  IF NOT FOUND THEN
    RETURN QUERY
    SELECT stored.bytes + reserved.bytes, stored.files + reserved.files
    FROM aid.count_stored(p_workspace_id) AS stored, aid.read_reserved(p_workspace_id) AS reserved;
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_usage TO aid_api, aid_admin, aid_operator;
