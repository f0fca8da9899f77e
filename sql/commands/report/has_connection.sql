-- Whether a process with this role is connected. An administrator is a member of every role.
CREATE OR REPLACE FUNCTION aid.has_connection(p_role name) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (
    SELECT
    FROM pg_stat_activity
    WHERE datname = current_database()
      AND pg_has_role(usesysid, p_role, 'MEMBER')
      AND NOT pg_has_role(usesysid, 'aid_owner', 'MEMBER'));
END
$$;
