-- The fence, for the worker that holds an automation job. It locks the document before it reads
-- anything, and returns the revision and one payload with the digest of that payload's own bytes.
-- No row if the token does not hold the job; a NULL payload if the gate is closed.
CREATE OR REPLACE FUNCTION aid.fence_subject(p_job_id uuid, p_token uuid)
RETURNS TABLE (revision bigint, payload text, digest text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  job aid.background_job := aid.enter_leased_job('automation', p_job_id, p_token);
BEGIN
  IF job.job_id IS NULL THEN
    RETURN;
  END IF;

  revision := aid.lock_document(job.workspace_id, job.lane_id);
  payload := aid.describe_subject(
    job.version_id, (SELECT fact_type FROM aid.fact WHERE fact_id = job.fact_id));
  digest := encode(sha256(convert_to(payload, 'UTF8')), 'hex');
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.fence_subject TO aid_automation_worker;
