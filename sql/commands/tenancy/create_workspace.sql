-- Creates a workspace with its first key, which has every scope.
CREATE OR REPLACE FUNCTION aid.create_workspace(p_name text, p_key_sha256 bytea)
RETURNS TABLE (workspace_id uuid, key_id uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  created uuid := aid.new_id();
BEGIN
  PERFORM aid.enter_workspace(created);
  INSERT INTO aid.workspace (workspace_id, name) VALUES (created, p_name);

  RETURN QUERY
  SELECT * FROM aid.create_key(created, p_key_sha256, 'first key', '{read,write,configure}');
END
$$;

GRANT EXECUTE ON FUNCTION aid.create_workspace TO aid_operator;
