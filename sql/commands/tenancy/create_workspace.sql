-- Creates a workspace and, if a digest is given, its first key, which has every scope.
-- For a known external id it answers with that workspace, and changes nothing. A workspace without
-- one can be told from others only by its name, so there is no row if that is taken.
CREATE OR REPLACE FUNCTION aid.create_workspace(
  p_name text, p_key_sha256 bytea, p_external_id text DEFAULT NULL,
  p_admin_key_id uuid DEFAULT NULL)
RETURNS TABLE (workspace_id uuid, key_id uuid, is_new boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  created uuid := aid.new_id();
BEGIN
  -- No row can be locked yet, and no constraint can guard the name, which some workspaces share.
  PERFORM pg_advisory_xact_lock(hashtextextended('aid create_workspace', 0));

  RETURN QUERY
  SELECT known.workspace_id, NULL::uuid, false
  FROM aid.find_workspaces(NULL, p_external_id, NULL) AS known;
  IF FOUND THEN
    RETURN;
  END IF;
  IF p_external_id IS NULL AND EXISTS (SELECT FROM aid.find_workspaces(NULL, NULL, p_name)) THEN
    RETURN;
  END IF;

  PERFORM aid.enter_workspace(created);
  INSERT INTO aid.workspace (workspace_id, name, external_id)
  VALUES (created, p_name, p_external_id);
  PERFORM aid.record_operation(created, 'workspace_created', p_admin_key_id);

  IF p_key_sha256 IS NOT NULL THEN
    SELECT key.key_id INTO key_id
    FROM aid.create_key(created, p_key_sha256, 'first key', '{read,write,configure}',
                        p_admin_key_id) AS key;
  END IF;
  RETURN QUERY SELECT created, key_id, true;
END
$$;

GRANT EXECUTE ON FUNCTION aid.create_workspace TO aid_operator, aid_admin;
