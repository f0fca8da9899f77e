-- Those of the roles with which a process is connected.
CREATE OR REPLACE FUNCTION aid.connected_roles(p_roles text[])
RETURNS TABLE (role text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY SELECT asked FROM unnest(p_roles) AS asked WHERE aid.has_connection(asked::name);
END
$$;

GRANT EXECUTE ON FUNCTION aid.connected_roles TO aid_reporter;
