-- Sends again the delivery p_delivery_id, whatever became of it; or, if that is NULL, up to p_most
-- of a webhook's that never arrived and have not been replayed. Returns the new deliveries.
-- One that is still under way is its own replay.
CREATE OR REPLACE FUNCTION aid.replay_deliveries(
  p_workspace_id uuid, p_webhook_id uuid, p_delivery_id uuid, p_most integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  chosen uuid[] := ARRAY[p_delivery_id];
  job aid.background_job;
  successor uuid;
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  IF p_delivery_id IS NULL THEN
    chosen := ARRAY(
      SELECT job_id
      FROM aid.background_job
      WHERE lane_id = p_webhook_id AND repeated_as IS NULL
        AND status IN ('needs_attention', 'cancelled')
      ORDER BY job_id
      LIMIT p_most
      FOR NO KEY UPDATE SKIP LOCKED);
  END IF;

  FOR job IN
    SELECT *
    FROM aid.background_job
    WHERE job_id = ANY (chosen) AND kind = 'webhook' AND lane_id = p_webhook_id
    ORDER BY job_id
    FOR NO KEY UPDATE
  LOOP
    successor := CASE WHEN job.finished_at IS NULL THEN job.job_id ELSE aid.repeat_job(job) END;
    RETURN QUERY
    SELECT aid.describe_delivery(repeat) FROM aid.background_job AS repeat WHERE job_id = successor;
  END LOOP;
END
$$;

GRANT EXECUTE ON FUNCTION aid.replay_deliveries TO aid_api;
