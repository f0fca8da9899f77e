-- The guards outside the commands: a name, how to remove it, and how to put it back.
WITH
relation AS (
  SELECT *, oid::regclass AS name
  FROM pg_class
  WHERE relnamespace = 'aid'::regnamespace AND relkind IN ('r', 'v')
),
routine AS (SELECT * FROM pg_proc WHERE pronamespace = 'aid'::regnamespace)

SELECT format('policy %s: %s', relname, polname) AS name,
       format('ALTER POLICY %I ON %s USING (true)', polname, name) AS remove,
       format('ALTER POLICY %I ON %s USING (%s)', polname, name, pg_get_expr(polqual, polrelid))
         AS restore
FROM pg_policy
JOIN relation ON relation.oid = polrelid
WHERE polpermissive AND pg_get_expr(polqual, polrelid) <> 'true'

UNION ALL
SELECT format('policy %s: %s is the owner''s', relname, polname),
       format('ALTER POLICY %I ON %s TO PUBLIC', polname, name),
       format('ALTER POLICY %I ON %s TO %s', polname, name, polroles[1]::regrole)
FROM pg_policy
JOIN relation ON relation.oid = polrelid
WHERE polroles <> '{0}'

UNION ALL
SELECT format('policy %s: %s', relname, switch.off),
       format('ALTER TABLE %s %s ROW LEVEL SECURITY', name, switch.off),
       format('ALTER TABLE %s %s ROW LEVEL SECURITY', name, switch.on)
FROM relation, (VALUES ('DISABLE', 'ENABLE'), ('NO FORCE', 'FORCE')) AS switch (off, "on")
WHERE relrowsecurity

UNION ALL
SELECT format('policy %s: %s', proname, term[1]),
       replace(pg_get_functiondef(oid), term[1], 'true'),
       pg_get_functiondef(oid)
FROM routine,
     regexp_matches(pg_get_functiondef(oid),
                    '\(NOT \(current_setting.*''true''::text\)\)|pg_has_role\([^)]*\)|'
                    '(?<=\()aid\.crosses_workspaces\(\)', 'g') AS term
WHERE proname IN ('crosses_workspaces', 'reports_across_workspaces')

UNION ALL
SELECT format('view %s: %s', relname, term),
       format('CREATE OR REPLACE VIEW %s WITH (security_invoker) AS %s',
              name, replace(pg_get_viewdef(oid), term, 'true')),
       format('CREATE OR REPLACE VIEW %s WITH (security_invoker) AS %s', name, pg_get_viewdef(oid))
FROM relation
JOIN (VALUES ('version_with_hold', 'version.security_status = ''clean''::text'),
             ('version_with_hold', 'hold.blob_id IS NULL'),
             ('version_with_hold', 'blob.deleted_at IS NULL'),
             ('version_with_hold', 'blob.damaged_at IS NULL'),
             ('version_with_hold', 'hold_1.last_rescan_number >= version.rescan_number'),
             ('version_detail', 'NOT version.is_deleted')) AS gate (relname, term) USING (relname)

UNION ALL
SELECT format('grant %s: EXECUTE', proname),
       format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', oid::regprocedure),
       format('REVOKE EXECUTE ON ROUTINE %s FROM PUBLIC', oid::regprocedure)
FROM routine

UNION ALL
SELECT format('grant %s: %s', relname, privilege),
       format('GRANT %s ON %s TO PUBLIC', privilege, name),
       format('REVOKE %s ON %s FROM PUBLIC', privilege, name)
FROM relation, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS privilege
-- Every login reads the ledger.
WHERE CASE privilege WHEN 'SELECT' THEN relname <> 'schema_migration' ELSE relkind = 'r' END

UNION ALL
SELECT format('trigger %s: %s', relname, tgname),
       format('ALTER TABLE %s DISABLE TRIGGER %I', name, tgname),
       format('ALTER TABLE %s ENABLE TRIGGER %I', name, tgname)
FROM pg_trigger
JOIN relation ON relation.oid = tgrelid
WHERE NOT tgisinternal

UNION ALL
SELECT format('constraint %s: %s', relname, conname),
       format('ALTER TABLE %s DROP CONSTRAINT %I', name, conname),
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(rule.oid))
FROM pg_constraint AS rule
JOIN relation ON relation.oid = conrelid
-- Those that were worth a name, and the references that tie a row to its workspace.
WHERE conname !~ '_(check|key|pkey|fkey)$' OR contype = 'f' AND cardinality(conkey) > 1

UNION ALL
SELECT format('constraint %s: %s', relname, indexrelid::regclass),
       format('DROP INDEX %s', indexrelid::regclass),
       pg_get_indexdef(indexrelid)
FROM pg_index
JOIN relation ON relation.oid = indrelid
WHERE indisunique AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)

ORDER BY 1;
