GRANT USAGE ON SCHEMA aid TO aid_api, aid_dispatcher, aid_worker, aid_reporter;
GRANT SELECT ON aid.schema_migration TO aid_api, aid_dispatcher, aid_worker, aid_reporter;

-- A version 7 UUID: ids in time order keep index inserts on the same few pages.
CREATE FUNCTION aid.new_id() RETURNS uuid
LANGUAGE sql VOLATILE
RETURN (lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
        || '7'
        || substr(encode(uuid_send(gen_random_uuid()), 'hex'), 14))::uuid;

CREATE FUNCTION aid.rfc3339(moment timestamptz) RETURNS text
LANGUAGE sql STABLE
RETURN to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"');

-- A setting reads as '' once the transaction that set it has ended.
CREATE FUNCTION aid.current_workspace() RETURNS uuid
LANGUAGE sql STABLE
RETURN nullif(current_setting('app.workspace_id', true), '')::uuid;

-- Any login can set the key, so the marker role must hold too. It is asked of session_user
-- because inside an owner-run command current_user is the owner.
CREATE FUNCTION aid.crosses_workspaces() RETURNS boolean
LANGUAGE sql STABLE
RETURN current_setting('app.background_service', true) IS NOT DISTINCT FROM 'true'
   AND pg_has_role(session_user, 'aid_background', 'MEMBER');

-- Workers cross workspaces for jobs, but never for documents. Only reports do.
CREATE FUNCTION aid.reports_across_workspaces() RETURNS boolean
LANGUAGE sql STABLE
RETURN aid.crosses_workspaces() AND pg_has_role(session_user, 'aid_reporter', 'MEMBER');

GRANT EXECUTE ON FUNCTION
  aid.rfc3339, aid.current_workspace, aid.crosses_workspaces, aid.reports_across_workspaces
  TO aid_api, aid_reporter;

-- A trigger function for changes that no role may make. The argument is the message.
CREATE FUNCTION aid.refuse_change() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
  RAISE integrity_constraint_violation USING MESSAGE = TG_ARGV[0];
END
$$;

-- For migrations. The table is then seen only within its workspace, and by reports.
CREATE PROCEDURE aid.confine_to_workspace(VARIADIC table_names text[])
LANGUAGE plpgsql AS $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY table_names LOOP
    EXECUTE format(
      'ALTER TABLE aid.%1$I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
       CREATE POLICY own_workspace ON aid.%1$I
         USING (workspace_id = (SELECT aid.current_workspace())
                OR (SELECT aid.reports_across_workspaces()))',
      name);
  END LOOP;
END
$$;


CREATE TABLE aid.workspace (
  workspace_id    uuid        PRIMARY KEY DEFAULT aid.new_id(),
  name            text        NOT NULL,
  -- An empty list allows every type that is not denied.
  allowed_types   text[]      NOT NULL DEFAULT '{}',
  denied_types    text[]      NOT NULL DEFAULT '{}',
  max_upload_size bigint      CHECK (max_upload_size > 0),
  created_at      timestamptz NOT NULL DEFAULT now()
);

ALTER TABLE aid.workspace ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_workspace ON aid.workspace
  USING (workspace_id = (SELECT aid.current_workspace())
         OR (SELECT aid.reports_across_workspaces()));
-- Its size limit is looked up together with a key.
CREATE POLICY authentication ON aid.workspace FOR SELECT TO aid_owner
  USING (true);

GRANT SELECT ON aid.workspace TO aid_reporter;


CREATE TABLE aid.api_key (
  key_id       uuid        PRIMARY KEY DEFAULT aid.new_id(),
  workspace_id uuid        NOT NULL REFERENCES aid.workspace,
  -- A key holds 256 random bits, so a fast digest is as safe as a slow one.
  key_sha256   bytea       NOT NULL UNIQUE,
  label        text        NOT NULL,
  scopes       text[]      NOT NULL,
  created_at   timestamptz NOT NULL DEFAULT now(),
  revoked_at   timestamptz,

  CONSTRAINT scopes_are_known CHECK (scopes <@ '{read,write}' AND scopes <> '{}')
);

CREATE INDEX api_key_by_workspace ON aid.api_key (workspace_id);

ALTER TABLE aid.api_key ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_workspace ON aid.api_key
  USING (workspace_id = (SELECT aid.current_workspace())
         OR (SELECT aid.reports_across_workspaces()));
-- A key is looked up before its workspace is known.
CREATE POLICY authentication ON aid.api_key FOR SELECT TO aid_owner
  USING (true);
