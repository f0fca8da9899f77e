-- Creates a queued job and its wake-up for each subject.
CREATE OR REPLACE FUNCTION aid.enqueue_jobs(
  p_kind text, p_workspace_id uuid, p_version_ids uuid[], p_correlation_ids text[])
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  WITH job AS (
    INSERT INTO aid.background_job (workspace_id, kind, version_id, correlation_id)
    SELECT p_workspace_id, p_kind, version_id, correlation_id
    FROM unnest(p_version_ids, p_correlation_ids) AS subject (version_id, correlation_id)
    RETURNING job_id, correlation_id
  )
  INSERT INTO aid.domain_event_outbox (workspace_id, job_id, kind, event_type, correlation_id)
  SELECT p_workspace_id, job_id, p_kind,
         (SELECT wakeup_type FROM aid.job_kind WHERE kind = p_kind),
         correlation_id
  FROM job;
END
$$;
