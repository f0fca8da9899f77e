-- The one way that a job runs out of attempts, for a reported failure and for a crash alike.
-- The caller holds the rows, and closes their subjects in the same transaction.
CREATE OR REPLACE FUNCTION aid.exhaust_jobs(p_policy aid.job_kind, p_outcomes aid.job_outcome[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  spent aid.job_outcome;
BEGIN
  FOR spent IN SELECT * FROM unnest(p_outcomes) WHERE outcome = 'exhausted' LOOP
    UPDATE aid.background_job
    SET status = 'needs_attention',
        last_error = coalesce(spent.error, 'attempts_exhausted'),
        lease_token = NULL,
        lease_until = NULL,
        attempt_deadline = NULL,
        incident_closed_at = CASE WHEN NOT p_policy.raises_incident THEN clock_timestamp() END,
        updated_at = clock_timestamp(),
        finished_at = clock_timestamp()
    WHERE job_id = spent.job_id;

    INSERT INTO aid.domain_event_outbox
      (workspace_id, job_id, kind, event_type, correlation_id, bypasses_window)
    SELECT spent.workspace_id, spent.job_id, p_policy.kind,
           'background_job.needs_attention', spent.correlation_id, true
    WHERE p_policy.raises_incident
    ON CONFLICT ON CONSTRAINT one_event_of_a_type DO NOTHING;
  END LOOP;
END
$$;
