-- Empties a simulated database for the next seed.
DO $$
DECLARE
  name regclass;
BEGIN
  SET LOCAL session_replication_role = replica;
  FOR name IN
    SELECT oid
    FROM pg_class
    WHERE relkind = 'r' AND relnamespace IN ('aid'::regnamespace, 'witness'::regnamespace)
      AND relname <> ALL ('{schema_migration,job_kind,dispatch_turn,queue_access,orphan_deletion}')
  LOOP
    EXECUTE format('TRUNCATE %s CASCADE', name);
  END LOOP;
END
$$;

ALTER SEQUENCE sim.ids RESTART;
UPDATE aid.dispatch_turn SET last_workspace_id = DEFAULT;
-- Small enough for a short run to reach each of them.
UPDATE aid.job_kind
SET max_attempts = 3, attempt_timeout = '2 minutes', smallest_window = least(smallest_window, 4),
    largest_window = 8, lane_width = CASE WHEN lane_width > 2 THEN 2 ELSE lane_width END;
