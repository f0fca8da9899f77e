-- Creates a webhook, or changes those of url, event_types, enabled and secret that p_changes has.
-- The secret before goes on signing for keep_old_ms. The outcome is "saved", "not_found" or
-- "too_many".
CREATE OR REPLACE FUNCTION aid.save_webhook(
  p_workspace_id uuid, p_webhook_id uuid, p_is_new boolean, p_changes jsonb,
  p_key_id uuid DEFAULT NULL)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  most_webhooks CONSTANT integer := 10;
  saved aid.webhook;
BEGIN
  IF NOT aid.lock_workspace(p_workspace_id) THEN
    RETURN QUERY SELECT 'not_found';
    RETURN;
  END IF;

  IF p_is_new THEN
    INSERT INTO aid.webhook (webhook_id, workspace_id, url, event_types, secret)
    SELECT p_webhook_id, p_workspace_id, '', '{}', ''
    WHERE (SELECT count(*) FROM aid.webhook WHERE workspace_id = p_workspace_id) < most_webhooks;
  ELSIF p_changes ? 'secret' THEN
    UPDATE aid.webhook
    SET old_secret = secret,
        old_secret_until = now() + (p_changes ->> 'keep_old_ms')::bigint * interval '1 millisecond'
    WHERE workspace_id = p_workspace_id AND webhook_id = p_webhook_id;
  END IF;

  UPDATE aid.webhook
  SET (url, event_types, secret) = (
        SELECT changed.url, changed.event_types, changed.secret
        FROM jsonb_populate_record(webhook, p_changes) AS changed),
      url_changed_at = CASE WHEN NOT p_is_new AND p_changes ->> 'url' <> url THEN now()
                            ELSE url_changed_at
                       END,
      disabled_reason = CASE p_changes -> 'enabled'
                          WHEN 'true'  THEN NULL
                          WHEN 'false' THEN 'by_request'
                          ELSE disabled_reason
                        END
  WHERE workspace_id = p_workspace_id AND webhook_id = p_webhook_id
  RETURNING * INTO saved;
  IF NOT FOUND THEN
    RETURN QUERY SELECT CASE WHEN p_is_new THEN 'too_many' ELSE 'not_found' END;
    RETURN;
  END IF;

  -- Also while it is disabled: its deliveries then end as cancelled, and can be replayed.
  PERFORM aid.subscribe(p_workspace_id, 'webhook', p_webhook_id, saved.event_types);
  PERFORM aid.record_access(
    p_workspace_id, 'webhook_changed', p_key_id, 'key', p_subject_id => p_webhook_id,
    p_detail => CASE
                  WHEN p_is_new THEN 'created'
                  ELSE aid.members_named(p_changes, '["url", "event_types", "enabled", "secret"]')
                END);
  RETURN QUERY SELECT 'saved';
END
$$;

GRANT EXECUTE ON FUNCTION aid.save_webhook TO aid_api;
