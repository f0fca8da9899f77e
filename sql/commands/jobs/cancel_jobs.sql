-- Ends those of the jobs that are unfinished, and closes the incidents of the others. A worker that
-- runs one finds its lease lost. It waits for the rows, so the caller must hold no other lock.
CREATE OR REPLACE FUNCTION aid.cancel_jobs(p_job_ids uuid[], p_reason text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM aid.background_job WHERE job_id = ANY (p_job_ids) ORDER BY job_id FOR NO KEY UPDATE;

  UPDATE aid.background_job
  SET status = 'cancelled',
      last_error = p_reason,
      lease_token = NULL,
      lease_until = NULL,
      attempt_deadline = NULL,
      updated_at = clock_timestamp(),
      finished_at = clock_timestamp()
  WHERE job_id = ANY (p_job_ids) AND status IN ('queued', 'running');

  UPDATE aid.background_job
  SET incident_closed_at = clock_timestamp()
  WHERE job_id = ANY (p_job_ids) AND is_open;
END
$$;
