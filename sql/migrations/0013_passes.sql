ALTER TABLE aid.workspace ADD allowed_origins text[] NOT NULL DEFAULT '{}';

-- An upload ticket or a download link: one narrow right that a key has lent to a browser.
CREATE TABLE aid.pass (
  token_sha256  bytea       PRIMARY KEY,
  workspace_id  uuid        NOT NULL REFERENCES aid.workspace,
  -- Revoking the key ends its passes.
  key_id        uuid        NOT NULL REFERENCES aid.api_key,
  purpose       text        NOT NULL CHECK (purpose IN ('upload', 'download')),
  expires_at    timestamptz NOT NULL,
  -- What a link is for, or what a ticket has been used for.
  version_id    uuid,
  -- The terms of a ticket.
  document_id   uuid,
  reference     text,
  max_size      bigint,
  allowed_types text[],

  CONSTRAINT a_link_names_its_version CHECK (purpose = 'upload' OR version_id IS NOT NULL)
);

CREATE INDEX pass_by_expiry ON aid.pass (expires_at);
CREATE INDEX tickets_of_document ON aid.pass (document_id) WHERE document_id IS NOT NULL;

CALL aid.confine_to_workspace('pass');
-- A pass is looked up before its workspace is known.
CREATE POLICY authentication ON aid.pass FOR SELECT TO aid_owner
  USING (true);
