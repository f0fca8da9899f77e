-- Lets a test stop a command in the middle: just before it first locks or writes a row.
-- A policy is the only hook that a row lock passes.
CREATE SCHEMA race;
GRANT USAGE ON SCHEMA race TO PUBLIC;

CREATE FUNCTION race.reach(row_name text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  CASE current_setting('race.stop_at', true)
    WHEN 'none, but tell' THEN RAISE NOTICE '%', row_name;
    WHEN row_name         THEN PERFORM pg_advisory_xact_lock_shared(1);
    ELSE NULL;
  END CASE;
  RETURN true;
END
$$;

DO $$
DECLARE
  one record;
BEGIN
  FOR one IN
    SELECT relname AS name, format('race.reach(%L || %I::text)', relname || ' ', attname) AS hook
    FROM pg_class
    -- The first column says whose row it is, except where that is the workspace.
    JOIN pg_attribute ON attrelid = pg_class.oid
                     AND attnum = CASE
                                    WHEN relname IN ('access_entry', 'document', 'document_listing',
                                                     'idempotency_key') THEN 2
                                    ELSE 1
                                  END
    WHERE relnamespace = 'aid'::regnamespace AND relrowsecurity
  LOOP
    EXECUTE format(
      'CREATE POLICY stop_insert ON aid.%1$I AS RESTRICTIVE FOR INSERT WITH CHECK (%2$s);
       CREATE POLICY stop_update ON aid.%1$I AS RESTRICTIVE FOR UPDATE USING (%2$s);
       CREATE POLICY stop_delete ON aid.%1$I AS RESTRICTIVE FOR DELETE USING (%2$s)',
      one.name, one.hook);
  END LOOP;
END
$$;
