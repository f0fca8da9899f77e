-- An upload that arrives in several requests. Nothing is scanned or served until it is a version.
CREATE TABLE aid.resumable_upload (
  upload_id       uuid        NOT NULL,
  workspace_id    uuid        NOT NULL REFERENCES aid.workspace,
  -- The ticket that began it, whose terms its version gets.
  ticket_sha256   bytea,
  size            bigint      NOT NULL,
  received        bigint      NOT NULL DEFAULT 0,
  pieces          integer     NOT NULL DEFAULT 0,
  -- The request that may append. A later one takes over, since the earlier may be dead unnoticed.
  writer          uuid,
  expires_at      timestamptz NOT NULL,
  -- NULL while it is open. Then "created", or why it will never be a version.
  outcome         text,
  -- The document that is to get a further version. Once it is created, that of its version.
  document_id     uuid,
  version_id      uuid,
  -- What its version will be made with. These go when it closes.
  name            text,
  reference       text,
  sealed_password bytea,
  is_bulk         boolean     NOT NULL,
  correlation_id  text        NOT NULL,
  -- Of its Idempotency-Key, and of the request that had it.
  key_sha256      bytea,
  request_sha256  bytea,

  PRIMARY KEY (upload_id, workspace_id),
  CONSTRAINT is_within_its_size CHECK (received BETWEEN 0 AND size),
  CONSTRAINT closed_upload_holds_no_text CHECK (
    outcome IS NULL OR num_nonnulls(name, reference, sealed_password) = 0)
);

CREATE UNIQUE INDEX one_upload_per_key ON aid.resumable_upload (key_sha256, workspace_id)
  WHERE key_sha256 IS NOT NULL;
CREATE INDEX open_uploads ON aid.resumable_upload (workspace_id, expires_at) WHERE outcome IS NULL;
CREATE INDEX uploads_by_expiry ON aid.resumable_upload (expires_at);
CREATE INDEX uploads_of_a_ticket ON aid.resumable_upload (ticket_sha256) WHERE ticket_sha256 IS NOT NULL;
CREATE INDEX uploads_of_a_document ON aid.resumable_upload (document_id) WHERE document_id IS NOT NULL;

CREATE TRIGGER closes_once
  BEFORE UPDATE OF outcome, received ON aid.resumable_upload FOR EACH ROW
  WHEN (OLD.outcome IS NOT NULL)
  EXECUTE FUNCTION aid.refuse_change('a closed upload stays as it is');

-- A blob that holds a stretch of an upload. The row stays until the blob is erased.
CREATE TABLE aid.upload_piece (
  upload_id      uuid   NOT NULL,
  workspace_id   uuid   NOT NULL,
  start          bigint NOT NULL,
  size           bigint NOT NULL,
  blob_id        uuid   NOT NULL,
  sha256         bytea  NOT NULL,
  -- As in the table blob. erase_again_at is NULL while an erasure is due.
  kept_reason    text,
  kept_until     timestamptz,
  erase_again_at timestamptz,

  PRIMARY KEY (upload_id, workspace_id, start),
  FOREIGN KEY (workspace_id, upload_id) REFERENCES aid.resumable_upload (workspace_id, upload_id)
);

CREATE INDEX piece_by_blob ON aid.upload_piece (blob_id);
CREATE INDEX pieces_to_erase_again ON aid.upload_piece (erase_again_at)
  WHERE erase_again_at IS NOT NULL;


-- A request to delete the documents that pass a filter. Its jobs count them, and then delete them.
CREATE TABLE aid.bulk_deletion (
  deletion_id      uuid        NOT NULL,
  workspace_id     uuid        NOT NULL REFERENCES aid.workspace,
  key_id           uuid,
  -- See passes_filter. It holds users' text, and so goes at the end.
  filter           jsonb,
  status           text        NOT NULL DEFAULT 'counting'
                               CHECK (status IN ('counting', 'deleting', 'done')),
  -- How far the count, or the deletion, has got.
  last_document_id uuid,
  total            bigint      NOT NULL DEFAULT 0,
  deleted          bigint      NOT NULL DEFAULT 0,
  held             bigint      NOT NULL DEFAULT 0,
  created_at       timestamptz NOT NULL DEFAULT now(),
  finished_at      timestamptz,

  PRIMARY KEY (deletion_id, workspace_id)
);

CALL aid.confine_to_workspace('resumable_upload', 'upload_piece', 'bulk_deletion');


-- What an erasure job can be about, beside a version.
CREATE VIEW aid.erasure_subject WITH (security_invoker) AS
SELECT upload_id AS subject_id, workspace_id FROM aid.resumable_upload WHERE outcome IS NOT NULL
UNION ALL
SELECT deletion_id, workspace_id FROM aid.bulk_deletion;

UPDATE aid.job_kind
SET subject_table = 'erasure_subject', after_claim = 'start_erasures'
WHERE kind = 'erasure';
