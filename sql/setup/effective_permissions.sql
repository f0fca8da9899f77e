-- Everything that the login $1 can do to AID's data, whatever grant or role it comes from.
-- "usable" is false for what it would first have to reach with SET ROLE.
WITH
reachable AS (
  SELECT *, rolname = $1::name AS is_current
  FROM pg_roles
  WHERE pg_has_role($1::name, oid, 'MEMBER')
),
aid_schema AS (
  SELECT oid FROM pg_namespace WHERE nspname = 'aid'
),
relation AS (
  SELECT oid, relkind, relowner, 'aid.' || relname AS name,
         relrowsecurity AND relforcerowsecurity AS is_guarded
  FROM pg_class
  WHERE relnamespace = (SELECT oid FROM aid_schema)
    AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
),
command AS (
  SELECT oid, proowner, 'aid.' || proname AS name
  FROM pg_proc
  WHERE pronamespace = (SELECT oid FROM aid_schema)
),
held (rank, permission, usable) AS (
  SELECT 1, attribute, is_current
  FROM reachable,
       LATERAL (VALUES
         ('SUPERUSER', rolsuper),
         ('BYPASSRLS', rolbypassrls),
         ('CREATEROLE', rolcreaterole),
         ('REPLICATION', rolreplication)
       ) AS role_attribute (attribute, is_set)
  WHERE is_set

  UNION ALL
  SELECT 2, 'membership in ' || rolname, true
  FROM reachable
  WHERE rolname ~ '^(aid|pg)_' AND NOT rolcanlogin

  UNION ALL
  -- It would switch off triggers and foreign keys.
  SELECT 2, 'SET on session_replication_role', is_current
  FROM reachable
  WHERE has_parameter_privilege(oid, 'session_replication_role', 'SET, ALTER SYSTEM')

  UNION ALL
  SELECT 3, privilege || ' on schema aid', is_current
  FROM reachable, aid_schema, unnest('{USAGE,CREATE}'::text[]) AS privilege
  WHERE has_schema_privilege(reachable.oid, aid_schema.oid, privilege)

  UNION ALL
  -- An owner can revoke its own privileges and grant them again.
  SELECT 3, 'ownership of ' || name, is_current
  FROM reachable
  JOIN (SELECT name, relowner FROM relation
        UNION ALL
        SELECT name, proowner FROM command) AS object (name, owner) ON owner = reachable.oid

  UNION ALL
  SELECT 4, 'EXECUTE on ' || name, is_current
  FROM reachable, command
  WHERE has_function_privilege(reachable.oid, command.oid, 'EXECUTE')

  UNION ALL
  SELECT 5, privilege || ' on ' || name, is_current
  FROM reachable, relation,
       unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[]) AS privilege
  WHERE has_table_privilege(reachable.oid, relation.oid, privilege)

  UNION ALL
  -- has_table_privilege does not see a grant on single columns.
  SELECT 5, format('%s (%s) on %s', privilege, attname, name), is_current
  FROM reachable,
       relation JOIN pg_attribute ON attrelid = relation.oid AND attacl IS NOT NULL,
       unnest('{SELECT,INSERT,UPDATE,REFERENCES}'::text[]) AS privilege
  WHERE has_column_privilege(reachable.oid, relation.oid, attnum, privilege)
    AND NOT has_table_privilege(reachable.oid, relation.oid, privilege)

  UNION ALL
  -- A view reads and writes with its owner's rights.
  SELECT 5, format('access through the view %s', ev_class::regclass), is_current
  FROM reachable, pg_depend
  JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
  WHERE refclassid = 'pg_class'::regclass
    AND refobjid IN (SELECT oid FROM relation)
    AND ev_class NOT IN (SELECT oid FROM relation)
    AND (has_any_column_privilege(reachable.oid, ev_class, 'SELECT, INSERT, UPDATE')
         OR has_table_privilege(reachable.oid, ev_class, 'DELETE'))

  -- The rest is what a login gains when one of the schema's own guards has been lifted.
  UNION ALL
  SELECT 6, format('commands whose owner %s bypasses row-level security', rolname), true
  FROM pg_roles
  WHERE (rolsuper OR rolbypassrls) AND oid IN (SELECT proowner FROM command)

  UNION ALL
  SELECT 6, format('access to %s without forced row-level security', name), true
  FROM relation
  WHERE relkind IN ('r', 'p')
    AND NOT is_guarded
    AND name NOT IN ('aid.schema_migration', 'aid.job_kind', 'aid.dispatch_turn',
                     'aid.queue_access', 'aid.orphan_deletion', 'aid.process_health')

  UNION ALL
  SELECT 6, format('access to %s through the policy %s', name, polname), true
  FROM relation
  JOIN pg_policy ON polrelid = relation.oid
  WHERE polpermissive
    AND polname NOT IN ('own_workspace', 'background_only', 'authentication', 'indexed_search')

  UNION ALL
  SELECT 6, format('access to %s with the trigger %s disabled', name, tgname), true
  FROM relation
  JOIN pg_trigger ON tgrelid = relation.oid
  WHERE tgenabled NOT IN ('O', 'A')
)
SELECT permission, bool_or(usable) AS usable
FROM held
GROUP BY permission
ORDER BY min(rank), permission = 'SUPERUSER' DESC, permission;
