-- Always false. It records that the key is still in use: once a minute, or its holder could fill the log.
CREATE OR REPLACE FUNCTION aid.refuse_revoked_key(p_workspace_id uuid, p_key_id uuid) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  recent uuid := aid.first_id_at(now() - interval '1 minute');
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  IF NOT EXISTS (SELECT
                 FROM aid.access_entry
                 WHERE workspace_id = p_workspace_id AND action = 'login_failed'
                   AND entry_id >= recent AND key_id = p_key_id) THEN
    PERFORM aid.record_access(p_workspace_id, 'login_failed', p_key_id, 'key', p_detail => 'revoked');
    PERFORM aid.commit_without_waiting();
  END IF;
  RETURN false;
END
$$;
