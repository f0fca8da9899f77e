-- Refuses a login that is not a worker of this kind, and returns the kind's row. Every worker may
-- call the job commands, so this is what keeps it from the jobs of any other kind.
CREATE OR REPLACE FUNCTION aid.enter_kind(p_kind text) RETURNS aid.job_kind
LANGUAGE plpgsql AS $$
DECLARE
  policy aid.job_kind;
BEGIN
  SELECT * INTO policy FROM aid.job_kind WHERE kind = p_kind;

  IF pg_has_role(session_user, aid.worker_role(policy.kind), 'MEMBER') IS NOT TRUE THEN
    RAISE insufficient_privilege USING MESSAGE = 'this login is not a worker of that kind';
  END IF;
  PERFORM aid.enter_background();
  RETURN policy;
END
$$;
