-- Runs after the commands' own files, and gives each the settings that none may lack.
--
-- search_path: a caller's temporary table must not shadow one of ours.
-- lock_timeout: a caller that has given up must not leave a backend waiting.
-- The others: a connection keeps its plans, and a plan made while a table was empty would go on
-- reading the whole table once it is large. For the same reason commands reach rows through
-- "= ANY" or a LATERAL subquery, which leave the planner no join order to get wrong.
--
-- A helper that only the owner may call runs under its command's settings, which are dear to set
-- again. It gets the last one alone, as a mark.
DO $$
DECLARE
  command record;
BEGIN
  FOR command IN
    -- Replacing a function clears its settings, so one that has some is no longer in the set.
    SELECT pg_proc.oid::regprocedure AS signature,
           proconfig IS NOT NULL AS is_left_over,
           NOT prosecdef AND proacl <@ ARRAY[makeaclitem(proowner, proowner, 'EXECUTE', false)]
             AS is_helper
    FROM pg_proc
    JOIN pg_language ON pg_language.oid = prolang
    WHERE pronamespace = 'aid'::regnamespace
      AND lanname = 'plpgsql'
      AND prokind = 'f'
      AND prorettype <> 'trigger'::regtype
  LOOP
    IF command.is_left_over THEN
      EXECUTE format('DROP FUNCTION %s', command.signature);
    ELSIF command.is_helper THEN
      EXECUTE format('ALTER FUNCTION %s SET jit = off', command.signature);
    ELSE
      EXECUTE format(
        'ALTER FUNCTION %s
           SET search_path = pg_catalog, pg_temp
           SET lock_timeout = 5000
           SET plan_cache_mode = force_generic_plan
           SET enable_seqscan = off
           SET enable_bitmapscan = off
           SET jit = off',
        command.signature);
    END IF;
  END LOOP;
END
$$;
