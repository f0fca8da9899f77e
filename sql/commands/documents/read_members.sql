-- The members that a version's scan has kept: see scan_detail. No row if there is no such version.
CREATE OR REPLACE FUNCTION aid.read_members(p_workspace_id uuid, p_version_id uuid)
RETURNS TABLE (name text, members jsonb)
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT version.name, (SELECT detail.members FROM aid.scan_detail AS detail WHERE version_id = p_version_id)
  FROM aid.version_detail AS version
  WHERE version_id = p_version_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_members TO aid_api;
