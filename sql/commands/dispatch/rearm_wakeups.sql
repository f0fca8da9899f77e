-- Has the wake-ups of these jobs sent again, and returns the jobs that it did so for. It skips a
-- job that has ended or has a live lease, and changes no job: at worst it causes a duplicate.
CREATE OR REPLACE FUNCTION aid.rearm_wakeups(p_job_ids uuid[])
RETURNS TABLE (job_id uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  lost uuid[];
BEGIN
  PERFORM aid.enter_background();

  lost := ARRAY(
    SELECT event_id
    FROM aid.domain_event_outbox AS event
    WHERE job_id = ANY (p_job_ids)
      AND status = 'dispatched'
      AND (SELECT job.status = 'queued' OR job.lease_until <= clock_timestamp()
           FROM aid.background_job AS job
           WHERE job.job_id = event.job_id)
    FOR NO KEY UPDATE SKIP LOCKED);

  RETURN QUERY
  UPDATE aid.domain_event_outbox
  SET status = 'pending',
      bypasses_window = true,
      next_attempt_at = clock_timestamp(),
      dispatched_at = NULL
  WHERE event_id = ANY (lost)
  RETURNING job_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.rearm_wakeups TO aid_repair;
