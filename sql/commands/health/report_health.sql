-- A process tells how it is. It can speak only for a role that its login holds.
CREATE OR REPLACE FUNCTION aid.report_health(
  p_role name, p_process_id uuid, p_host text, p_faults text[], p_largest_file bigint,
  p_has_stopped boolean)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  IF NOT pg_has_role(session_user, p_role, 'MEMBER') THEN
    RAISE insufficient_privilege USING MESSAGE = 'this login may not speak for that role';
  END IF;

  INSERT INTO aid.process_health (role_name, process_id, host, faults, largest_file, has_stopped)
  VALUES (p_role, p_process_id, p_host, p_faults, p_largest_file, p_has_stopped)
  ON CONFLICT (role_name, process_id) DO UPDATE
  SET faults = excluded.faults,
      largest_file = excluded.largest_file,
      has_stopped = excluded.has_stopped,
      reported_at = now();

  -- Only a successor removes a row, so the last word of each role stays.
  DELETE FROM aid.process_health
  WHERE (role_name, process_id) IN (
    SELECT role_name, process_id
    FROM aid.process_health
    WHERE role_name = p_role AND reported_at < now() - interval '1 hour'
    FOR UPDATE SKIP LOCKED);
END
$$;

GRANT EXECUTE ON FUNCTION aid.report_health
  TO aid_api, aid_admin, aid_dispatcher, aid_worker, aid_repair, aid_maintenance;
