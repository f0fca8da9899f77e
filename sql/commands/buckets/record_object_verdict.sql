-- Stores the verdict of an object that the caller has locked. If it is news, a fact announces it.
CREATE OR REPLACE FUNCTION aid.record_object_verdict(
  p_object aid.bucket_object, p_result jsonb, p_job aid.job_outcome)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  verdict text := p_result ->> 'status';
  happened aid.fact;
BEGIN
  UPDATE aid.bucket_object
  SET security_status = verdict, scan = p_result - 'status', scanned_at = now()
  WHERE subject_id = p_object.subject_id;

  IF verdict = p_object.security_status THEN
    RETURN;
  END IF;

  INSERT INTO aid.fact (workspace_id, subject_id, run_id, fact_type)
  VALUES (p_job.workspace_id, p_job.subject_id, p_job.job_id,
          'bucket_object.' || CASE p_object.security_status WHEN 'clean' THEN 'withdrawn' ELSE verdict END)
  RETURNING * INTO happened;

  PERFORM aid.enqueue_jobs(
    kind, workspace_id, ARRAY[happened.subject_id], ARRAY[p_job.correlation_id],
    ARRAY[happened.fact_id], ARRAY[lane_id], p_are_versions => false)
  FROM aid.subscription
  WHERE workspace_id = happened.workspace_id AND fact_type = happened.fact_type;
END
$$;
