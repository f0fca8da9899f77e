GRANT USAGE ON SCHEMA aid TO aid_admin;
GRANT SELECT ON aid.schema_migration TO aid_admin;

-- The keys of the admin API. They have a table of their own, so that no look-up of one kind of key
-- can find the other.
CREATE TABLE aid.admin_key (
  key_id     uuid        PRIMARY KEY DEFAULT aid.new_id(),
  key_sha256 bytea       NOT NULL UNIQUE,
  label      text        NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  revoked_at timestamptz
);
ALTER TABLE aid.admin_key ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY authentication ON aid.admin_key FOR SELECT TO aid_owner USING (true);
CREATE POLICY background_only ON aid.admin_key USING ((SELECT aid.crosses_workspaces()));

-- The id by which the application knows this customer.
ALTER TABLE aid.workspace ADD external_id text;
CREATE UNIQUE INDEX one_workspace_per_external_id ON aid.workspace (external_id);
CREATE INDEX workspaces_by_name ON aid.workspace (name);

-- Their parameters change.
DROP FUNCTION IF EXISTS aid.create_workspace;
DROP FUNCTION IF EXISTS aid.list_workspaces;
DROP FUNCTION IF EXISTS aid.create_key;
DROP FUNCTION IF EXISTS aid.list_keys;
DROP FUNCTION IF EXISTS aid.revoke_key;
DROP FUNCTION IF EXISTS aid.rescan_versions;
