-- The blocks of sql/schema.sql. The parameter lists the commands, whose bodies are left out.
-- Everything is ordered by name, so that no object id and no order of creation shows.
WITH
relation AS (
  SELECT *, oid::regclass::text AS name
  FROM pg_class
  WHERE relnamespace = 'aid'::regnamespace AND relkind IN ('r', 'v', 'c')
),
routine AS (
  SELECT *, proname = ANY (%s) AS is_command FROM pg_proc WHERE pronamespace = 'aid'::regnamespace
),
grants AS (
  SELECT object, string_agg(line, '' ORDER BY line COLLATE "C") AS lines
  FROM (SELECT object,
               concat('GRANT ', privilege_type, ' ON ', target, ' TO ',
                      string_agg(grantee::regrole::text, ', ' ORDER BY pg_get_userbyid(grantee)),
                      E';\n') AS line
        FROM (SELECT name, name, relacl FROM relation
              UNION ALL
              SELECT oid::regprocedure::text, 'FUNCTION aid.' || proname, proacl FROM routine
              UNION ALL
              SELECT 'aid', 'SCHEMA aid', nspacl FROM pg_namespace WHERE nspname = 'aid')
             AS granted (object, target, acl),
             aclexplode(acl)
        WHERE grantee <> 'aid_owner'::regrole
        GROUP BY object, target, privilege_type) AS each
  GROUP BY object
),
-- What stands between the parentheses of a table or a type.
member (relid, section, place, line) AS (
  SELECT attrelid, 1, lpad(attnum::text, 4, '0'),
         concat_ws(' ',
           rpad(attname, max(length(attname)) OVER (PARTITION BY attrelid)),
           format_type(atttypid, atttypmod),
           (SELECT 'COLLATE ' || quote_ident(collname)
            FROM pg_collation
            WHERE oid = attcollation AND collname <> 'default' AND atttypid <> 'name'::regtype),
           CASE WHEN attnotnull THEN 'NOT NULL' END,
           CASE
             WHEN attidentity = 'a'  THEN 'GENERATED ALWAYS AS IDENTITY'
             WHEN attgenerated = 's' THEN
               concat('GENERATED ALWAYS AS (',
                      regexp_replace(ltrim(pg_get_expr(adbin, adrelid, true), E'\n'), '\s+', ' ', 'g'),
                      ') STORED')
             ELSE 'DEFAULT ' || pg_get_expr(adbin, adrelid, true)
           END)
  FROM pg_attribute
  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  WHERE attrelid IN (SELECT oid FROM relation) AND attnum > 0 AND NOT attisdropped

  UNION ALL
  SELECT conrelid, 1 + strpos('pufc', contype::text), conname,
         concat('CONSTRAINT ', conname, E'\n    ',
                regexp_replace(pg_get_constraintdef(oid, true), '\s+', ' ', 'g'))
  FROM pg_constraint
  WHERE contype IN ('p', 'u', 'f', 'c')
),
-- The statements that follow a table.
addition (relid, section, statement) AS (
  SELECT indrelid, 1, replace(pg_get_indexdef(indexrelid, 0, true), ' USING btree', '')
  FROM pg_index
  WHERE indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u'))

  UNION ALL
  SELECT tgrelid, 2, pg_get_triggerdef(oid, true) FROM pg_trigger WHERE NOT tgisinternal

  UNION ALL
  SELECT oid, 3, concat('ALTER TABLE ', name, ' ENABLE ROW LEVEL SECURITY',
                        CASE WHEN relforcerowsecurity THEN ', FORCE ROW LEVEL SECURITY' END)
  FROM relation
  WHERE relrowsecurity

  UNION ALL
  SELECT concat_ws('.', schemaname, tablename)::regclass, 4,
         concat('CREATE POLICY ', policyname, ' ON aid.', tablename,
                ' AS ' || nullif(permissive, 'PERMISSIVE'), ' FOR ' || nullif(cmd, 'ALL'),
                ' TO ' || nullif(array_to_string(roles, ', '), 'public'),
                ' USING (' || qual || ')', ' WITH CHECK (' || with_check || ')')
  FROM pg_policies
),
block (section, name, text) AS (
  SELECT 1, '',
         string_agg(concat('CREATE ROLE ', rolname, ' NOLOGIN',
                           (SELECT ' IN ROLE ' || string_agg(roleid::regrole::text, ', '
                                                             ORDER BY pg_get_userbyid(roleid))
                            FROM pg_auth_members
                            WHERE member = pg_roles.oid),
                           E';\n'), '' ORDER BY rolname)
           || E'\n' || (SELECT lines FROM grants WHERE object = 'aid')
  FROM pg_roles
  WHERE starts_with(rolname, 'aid_')

  UNION ALL
  SELECT 1 + strpos('rvc', relkind::text), name,
         concat(
           CASE relkind WHEN 'r' THEN 'CREATE TABLE ' WHEN 'v' THEN 'CREATE VIEW ' ELSE 'CREATE TYPE ' END,
           name,
           CASE relkind WHEN 'c' THEN ' AS' END,
           (SELECT E' (\n  ' || string_agg(line, E',\n  ' ORDER BY section, place COLLATE "C") || E'\n)'
            FROM member
            WHERE relid = relation.oid AND relkind <> 'v'),
           ' WITH (' || array_to_string(reloptions, ', ') || ')',
           CASE relkind WHEN 'v' THEN E' AS\n' || pg_get_viewdef(oid, true) ELSE ';' END,
           E'\n',
           (SELECT string_agg(
                     regexp_replace(regexp_replace(statement, '\s+', ' ', 'g'),
                                    ' (BEFORE|AFTER|WHEN \(|EXECUTE|USING \(|WHERE)', E'\n  \\1', 'g')
                       || E';\n',
                     '' ORDER BY section, statement COLLATE "C")
            FROM addition
            WHERE relid = relation.oid),
           (SELECT lines FROM grants WHERE object = name))
  FROM relation

  UNION ALL
  SELECT 5, proname,
         concat(rtrim(pg_get_functiondef(oid), E'\n'), E';\n',
                (SELECT lines FROM grants WHERE object = oid::regprocedure::text))
  FROM routine
  WHERE NOT is_command

  UNION ALL
  SELECT 6, '',
         E'-- Who may call which command. One that is not listed is a helper of the others.\n'
           || string_agg(lines, '' ORDER BY proname)
  FROM routine
  JOIN grants ON object = oid::regprocedure::text
  WHERE is_command
)
SELECT text FROM block ORDER BY section, name COLLATE "C";
