-- The after_finish hook of webhooks. An endpoint that answers 410 is disabled.
CREATE OR REPLACE FUNCTION aid.finish_webhooks(p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  gone record;
BEGIN
  FOR gone IN
    SELECT workspace_id, (SELECT lane_id FROM aid.background_job WHERE job_id = ended.job_id)
    FROM unnest(p_outcomes) AS ended
    WHERE outcome = 'cancelled' AND error = 'http_410'
    ORDER BY lane_id
  LOOP
    PERFORM aid.enter_workspace(gone.workspace_id);

    UPDATE aid.webhook
    SET disabled_reason = coalesce(disabled_reason, 'gone')
    WHERE workspace_id = gone.workspace_id AND webhook_id = gone.lane_id
      -- Otherwise it may be the URL before that has answered.
      AND (url_changed_at + (SELECT attempt_timeout FROM aid.job_kind WHERE kind = 'webhook')
           > now()) IS NOT TRUE;
  END LOOP;
END
$$;
