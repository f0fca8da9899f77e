CREATE OR REPLACE FUNCTION aid.read_version(p_workspace_id uuid, p_version_id uuid)
RETURNS SETOF aid.version_detail
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT * FROM aid.version_detail WHERE version_id = p_version_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_version TO aid_api;
