-- Keeps the state of every table under a name, and puts it back, which is quicker than a new database.
CREATE SCHEMA scene;

CREATE VIEW scene.tables AS
SELECT relname AS name,
       string_agg(quote_ident(attname), ', ') AS columns,
       string_agg(format('%1$I = %1$I - $1', attname), ', ') 
         FILTER (WHERE atttypid = 'timestamptz'::regtype) AS ageing
FROM pg_class
JOIN pg_attribute ON attrelid = pg_class.oid
WHERE relnamespace = 'aid'::regnamespace AND relkind = 'r' AND attnum > 0 AND attgenerated = ''
  AND relname NOT IN ('schema_migration', 'queue_access')
GROUP BY relname;

-- It writes a function for the way back, so that the plans are made only once.
CREATE PROCEDURE scene.keep(scene text) LANGUAGE plpgsql AS $$
DECLARE
  one record;
  steps text := '';
BEGIN
  FOR one IN SELECT * FROM scene.tables LOOP
    EXECUTE format('CREATE TABLE scene.%I AS TABLE aid.%I', scene || one.name, one.name);
    steps := steps || format(
      'DELETE FROM aid.%1$I;
       INSERT INTO aid.%1$I (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM scene.%3$I;',
      one.name, one.columns, scene || one.name);
  END LOOP;
  EXECUTE format(
    'CREATE FUNCTION scene.%I() RETURNS void LANGUAGE plpgsql
     SET session_replication_role = replica AS %L',
    scene, 'BEGIN DELETE FROM witness.version; DELETE FROM witness.job; ' || steps || ' END');
END
$$;

DO $$
BEGIN
  EXECUTE format(
    'CREATE FUNCTION scene.pass_time(interval) RETURNS void LANGUAGE plpgsql
     SET session_replication_role = replica AS %L',
    (SELECT 'BEGIN ' || string_agg(format('UPDATE aid.%I SET %s;', name, ageing), ' ') || ' END'
     FROM scene.tables
     WHERE ageing IS NOT NULL));
  EXECUTE 'CREATE VIEW scene.every_row AS '
       || (SELECT string_agg(format('SELECT %L || t::text AS line FROM aid.%1$I AS t', name), ' UNION ALL ')
           FROM scene.tables);
END
$$;
