-- A webhook job as its workspace sees it.
CREATE OR REPLACE FUNCTION aid.describe_delivery(p_job aid.background_job) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN json_build_object(
    'delivery_id', p_job.job_id,
    'webhook_id', p_job.lane_id,
    'event_id', p_job.fact_id,
    'event_type', (SELECT fact_type FROM aid.fact WHERE fact_id = p_job.fact_id),
    'version_id', p_job.version_id,
    'object_id', p_job.subject_id,
    'status', CASE p_job.status
                WHEN 'succeeded'       THEN 'delivered'
                WHEN 'needs_attention' THEN 'failed'
                WHEN 'cancelled'       THEN 'cancelled'
                ELSE                        'pending'
              END,
    'attempts', p_job.attempts,
    'last_error', p_job.last_error,
    'next_attempt_at', CASE p_job.status WHEN 'queued' THEN aid.rfc3339(p_job.not_before) END,
    'replayed_as', p_job.repeated_as,
    'created_at', aid.rfc3339(p_job.created_at),
    'finished_at', aid.rfc3339(p_job.finished_at));
END
$$;
