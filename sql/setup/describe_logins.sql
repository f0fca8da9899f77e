-- Every login with each role of AID that it holds. An owner or administrator is no process.
SELECT login.rolname AS login,
       role.rolname  AS role,
       EXISTS (SELECT
               FROM pg_stat_activity
               WHERE usesysid = login.oid
                 AND datname = current_database()
                 AND pid <> pg_backend_pid()) AS is_connected
FROM pg_roles AS login
JOIN pg_auth_members ON member = login.oid
JOIN pg_roles AS role ON role.oid = roleid
WHERE login.rolcanlogin
  AND role.rolname LIKE 'aid\_%'
  AND has_database_privilege(login.oid, current_database(), 'CONNECT')
  AND NOT EXISTS (SELECT
                  FROM pg_auth_members
                  WHERE member = login.oid AND roleid = to_regrole('aid_owner'))
ORDER BY 1, 2;
