-- The step "send_webhook": a fact about the run, with a delivery to the one endpoint that it names.
CREATE OR REPLACE FUNCTION aid.announce_run(
  p_job aid.background_job, p_run_id uuid, p_webhook_id uuid)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO aid.fact (workspace_id, version_id, fact_type, run_id)
  VALUES (p_job.workspace_id, p_job.version_id, 'rule.fired', p_run_id)
  ON CONFLICT ON CONSTRAINT happens_once DO NOTHING;

  PERFORM aid.enqueue_jobs('webhook', p_job.workspace_id, ARRAY[p_job.version_id],
                           ARRAY[p_job.correlation_id], ARRAY[fact_id], ARRAY[p_webhook_id])
  FROM aid.fact
  WHERE version_id = p_job.version_id AND run_id = p_run_id
    AND NOT EXISTS (SELECT
                    FROM aid.background_job AS sent
                    WHERE sent.fact_id = fact.fact_id AND lane_id = p_webhook_id);
END
$$;
