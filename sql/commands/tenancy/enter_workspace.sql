-- Confines the rest of the transaction to one workspace. Local to the transaction, so nothing
-- leaks to the next user of a pooled connection.
CREATE OR REPLACE FUNCTION aid.enter_workspace(p_workspace_id uuid) RETURNS text
LANGUAGE sql
RETURN set_config('app.workspace_id', coalesce(p_workspace_id::text, ''), true);

GRANT EXECUTE ON FUNCTION aid.enter_workspace TO aid_api;
