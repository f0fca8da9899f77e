CREATE OR REPLACE FUNCTION aid.describe_job(p_job aid.background_job) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN json_build_object(
    'job_id', p_job.job_id,
    'kind', p_job.kind,
    'status', p_job.status,
    'workspace_id', p_job.workspace_id,
    'version_id', p_job.version_id,
    'subject_id', p_job.subject_id,
    'correlation_id', p_job.correlation_id,
    'attempts', p_job.attempts,
    'max_attempts', (SELECT max_attempts FROM aid.job_kind WHERE kind = p_job.kind),
    'last_error', p_job.last_error,
    'lane_id', p_job.lane_id,
    'repeated_as', p_job.repeated_as,
    'runs_alone', p_job.runs_alone,
    'created_at', aid.rfc3339(p_job.created_at),
    'age_seconds', aid.milliseconds(now() - p_job.created_at) / 1000,
    'retry_at', CASE WHEN p_job.status = 'queued' AND p_job.not_before > now() THEN
                  aid.rfc3339(p_job.not_before)
                END,
    'lease_until', aid.rfc3339(p_job.lease_until),
    'lease_is_live', (p_job.lease_until > now()) IS TRUE,
    'attempt_deadline', aid.rfc3339(p_job.attempt_deadline),
    'finished_at', aid.rfc3339(p_job.finished_at),
    'incident_closed_at', aid.rfc3339(p_job.incident_closed_at));
END
$$;
