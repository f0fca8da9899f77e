-- Settings that every command needs, applied in one place so that none can lack them.
--
-- search_path: a caller's temporary table must not shadow one of ours.
-- The others: a connection keeps its plans, and a plan made while a table was empty would go on
-- reading the whole table once it is large. For the same reason commands reach rows through
-- "= ANY" or a LATERAL subquery, which leave the planner no join order to get wrong.
DO $$
DECLARE
  command regprocedure;
BEGIN
  FOR command IN
    SELECT pg_proc.oid
    FROM pg_proc
    JOIN pg_language ON pg_language.oid = prolang
    WHERE pronamespace = 'aid'::regnamespace
      AND lanname = 'plpgsql'
  LOOP
    EXECUTE format(
      'ALTER FUNCTION %s
         SET search_path = pg_catalog, pg_temp
         SET plan_cache_mode = force_generic_plan
         SET enable_seqscan = off
         SET enable_bitmapscan = off
         SET jit = off',
      command);
  END LOOP;
END
$$;
