-- A role for the workers of each job kind. It runs after the migrations, which add the kinds, and
-- before the commands, which are granted to these roles.
DO $$
DECLARE
  wanted name[] := ARRAY(SELECT aid.worker_role(kind) FROM aid.job_kind ORDER BY kind);
  worker name;
BEGIN
  SET LOCAL role TO DEFAULT;
  FOREACH worker IN ARRAY wanted LOOP
    BEGIN
      IF to_regrole(worker) IS NULL THEN
        EXECUTE format('CREATE ROLE %I NOLOGIN', worker);
      END IF;
      IF NOT pg_has_role(worker, 'aid_worker', 'MEMBER') THEN
        EXECUTE format('GRANT aid_worker TO %I', worker);
      END IF;
    EXCEPTION
      WHEN duplicate_object OR unique_violation THEN
        NULL;  -- A migration of another database in this cluster got there first.
      WHEN insufficient_privilege THEN
        RAISE insufficient_privilege USING MESSAGE = format(
          'the login %I needs CREATEROLE to create the role %I in aid_worker', current_user, worker);
    END;
  END LOOP;
  SET LOCAL ROLE aid_owner;
END
$$;
