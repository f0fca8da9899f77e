-- The proof of authority for whatever a worker reads during an attempt. If the token holds the job,
-- it confines the transaction to the job's workspace and returns the job. Otherwise it confines it
-- to none and returns a row of NULLs.
CREATE OR REPLACE FUNCTION aid.enter_leased_job(p_kind text, p_job_id uuid, p_token uuid)
RETURNS aid.background_job
LANGUAGE plpgsql AS $$
DECLARE
  job aid.background_job;
BEGIN
  PERFORM aid.enter_background();

  SELECT * INTO job
  FROM aid.background_job
  WHERE job_id = p_job_id AND kind = p_kind AND lease_token = p_token;

  PERFORM aid.enter_workspace(job.workspace_id);
  RETURN job;
END
$$;
