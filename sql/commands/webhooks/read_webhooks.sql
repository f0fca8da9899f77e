-- One webhook, or all of a workspace. Never a secret.
CREATE OR REPLACE FUNCTION aid.read_webhooks(p_workspace_id uuid, p_webhook_id uuid)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT json_build_object(
    'webhook_id', webhook_id, 'url', url, 'events', event_types,
    'enabled', disabled_reason IS NULL, 'disabled_reason', disabled_reason,
    'failing_since', (SELECT aid.rfc3339(since) FROM aid.failing_lane WHERE lane_id = webhook_id),
    'old_secret_expires_at', CASE WHEN old_secret_until > now() THEN aid.rfc3339(old_secret_until) END,
    'created_at', aid.rfc3339(created_at))
  FROM aid.webhook
  WHERE workspace_id = p_workspace_id AND coalesce(webhook_id = p_webhook_id, true)
  ORDER BY webhook_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_webhooks TO aid_api;
