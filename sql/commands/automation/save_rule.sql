-- Creates or replaces a rule, or deletes it if p_definition is NULL. The outcome is "saved",
-- "not_found", "too_many", or "conflict" if something in p_uses has just been deleted.
CREATE OR REPLACE FUNCTION aid.save_rule(
  p_workspace_id uuid, p_rule_id uuid, p_is_new boolean, p_definition jsonb, p_uses uuid[],
  p_key_id uuid DEFAULT NULL)
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  most_rules CONSTANT integer := 200;
  existing uuid[];
BEGIN
  IF NOT aid.lock_workspace(p_workspace_id) THEN
    RETURN QUERY SELECT 'not_found';
    RETURN;
  END IF;

  existing := ARRAY(SELECT rule_id FROM aid.rule WHERE workspace_id = p_workspace_id);

  outcome := CASE
    WHEN NOT p_is_new AND p_rule_id <> ALL (existing) THEN 'not_found'
    WHEN p_is_new AND cardinality(existing) >= most_rules THEN 'too_many'
    WHEN NOT p_uses <@ (
           ARRAY(SELECT term_id FROM aid.term WHERE term_id = ANY (p_uses))
           || ARRAY(SELECT webhook_id FROM aid.webhook WHERE workspace_id = p_workspace_id))
      THEN 'conflict'
    ELSE 'saved'
  END;
  RETURN NEXT;
  IF outcome <> 'saved' THEN
    RETURN;
  END IF;

  IF p_definition IS NULL THEN
    DELETE FROM aid.rule WHERE workspace_id = p_workspace_id AND rule_id = p_rule_id;
  ELSE
    INSERT INTO aid.rule (rule_id, workspace_id, definition, uses)
    VALUES (p_rule_id, p_workspace_id, p_definition, p_uses)
    ON CONFLICT ON CONSTRAINT rule_pkey
    DO UPDATE SET definition = excluded.definition, uses = excluded.uses;
  END IF;

  PERFORM aid.record_access(
    p_workspace_id, 'rule_changed', p_key_id, 'key', p_subject_id => p_rule_id,
    p_detail => CASE WHEN p_is_new THEN 'created' WHEN p_definition IS NULL THEN 'deleted' ELSE 'changed' END);

  PERFORM aid.subscribe(p_workspace_id, 'automation', NULL,
                        ARRAY(SELECT fact_type FROM aid.rule WHERE workspace_id = p_workspace_id));
END
$$;

GRANT EXECUTE ON FUNCTION aid.save_rule TO aid_api;
