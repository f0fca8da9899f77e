-- Only for operators, so that a stolen admin key cannot make itself a successor.
CREATE OR REPLACE FUNCTION aid.create_admin_key(p_key_sha256 bytea, p_label text)
RETURNS TABLE (key_id uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  INSERT INTO aid.admin_key AS key (key_sha256, label)
  VALUES (p_key_sha256, p_label)
  RETURNING key.key_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.create_admin_key TO aid_operator;
