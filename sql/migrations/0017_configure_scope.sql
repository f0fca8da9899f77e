ALTER TABLE aid.api_key
  DROP CONSTRAINT scopes_are_known,
  ADD CONSTRAINT scopes_are_known CHECK (scopes <@ '{read,write,configure}' AND scopes <> '{}');

-- A key that could do everything still can. The policy would hide every key from this update.
ALTER TABLE aid.api_key NO FORCE ROW LEVEL SECURITY;
UPDATE aid.api_key SET scopes = '{read,write,configure}' WHERE scopes @> '{read,write}';
ALTER TABLE aid.api_key FORCE ROW LEVEL SECURITY;

DROP FUNCTION IF EXISTS aid.authenticate_keys(bytea[]);
DROP FUNCTION IF EXISTS aid.list_keys(uuid);
