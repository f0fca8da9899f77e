-- Locks those of the jobs that nobody else has locked, and returns their ids. No job command
-- waits for a row, so one held row can neither stall a batch nor cause a deadlock.
CREATE OR REPLACE FUNCTION aid.lock_jobs(p_kind text, p_job_ids uuid[]) RETURNS uuid[]
LANGUAGE plpgsql AS $$
BEGIN
  RETURN ARRAY(
    SELECT job_id
    FROM aid.background_job
    WHERE job_id = ANY (p_job_ids) AND kind = p_kind
    FOR NO KEY UPDATE SKIP LOCKED);
END
$$;
