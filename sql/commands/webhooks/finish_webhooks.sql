-- One row for each attempt, in order. See finish_jobs for the outcomes. An endpoint that answers
-- 410 is disabled.
CREATE OR REPLACE FUNCTION aid.finish_webhooks(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[], p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  outcomes aid.job_outcome[] := aid.finish_jobs('webhook', p_job_ids, p_tokens, p_errors, p_crashed);
  gone record;
BEGIN
  FOR gone IN
    SELECT workspace_id, (SELECT lane_id FROM aid.background_job WHERE job_id = ended.job_id)
    FROM unnest(outcomes) AS ended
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

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_webhooks TO aid_webhook_worker;
