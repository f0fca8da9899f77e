-- Refuses a login that may not do this operation on this queue.
CREATE OR REPLACE FUNCTION aid.enter_queue(p_queue_name text, p_operation text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF NOT EXISTS (SELECT
                 FROM aid.queue_access
                 WHERE queue_name = p_queue_name
                   AND operation = p_operation
                   AND pg_has_role(session_user, role_name, 'MEMBER')) THEN
    RAISE insufficient_privilege
      USING MESSAGE = format('this login may not %s on that queue', p_operation);
  END IF;
  PERFORM aid.enter_background();
END
$$;
