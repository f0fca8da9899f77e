-- The outcome is "saved", "not_found" or "used_by_rule". Deliveries that wait end as cancelled.
CREATE OR REPLACE FUNCTION aid.delete_webhook(
  p_workspace_id uuid, p_webhook_id uuid, p_key_id uuid DEFAULT NULL)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.lock_workspace(p_workspace_id);

  IF EXISTS (SELECT FROM aid.rule WHERE workspace_id = p_workspace_id AND p_webhook_id = ANY (uses))
  THEN
    RETURN QUERY SELECT 'used_by_rule';
    RETURN;
  END IF;

  -- The lane before the webhook, as finish_webhooks takes them.
  DELETE FROM aid.failing_lane WHERE lane_id = p_webhook_id AND workspace_id = p_workspace_id;
  PERFORM aid.subscribe(p_workspace_id, 'webhook', p_webhook_id, '{}');
  DELETE FROM aid.webhook WHERE workspace_id = p_workspace_id AND webhook_id = p_webhook_id;
  IF NOT FOUND THEN
    RETURN QUERY SELECT 'not_found';
    RETURN;
  END IF;

  PERFORM aid.record_access(p_workspace_id, 'webhook_changed', p_key_id, 'key',
                            p_subject_id => p_webhook_id, p_detail => 'deleted');
  RETURN QUERY SELECT 'saved';
END
$$;

GRANT EXECUTE ON FUNCTION aid.delete_webhook TO aid_api;
