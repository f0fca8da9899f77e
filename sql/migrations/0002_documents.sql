-- Unique and foreign-key checks see rows that a policy hides, so every key holds the workspace.

CREATE TABLE aid.blob (
  blob_id      uuid        NOT NULL,
  workspace_id uuid        NOT NULL,
  size         bigint      NOT NULL,
  sha256       bytea       NOT NULL,
  -- The store's mark for the bytes whose digest was last checked. If the store shows another,
  -- the gate checks the digest again before it serves a byte.
  generation   text        NOT NULL,
  created_at   timestamptz NOT NULL DEFAULT now(),
  -- From then on no version of it exists for its workspace. Its bytes may go once erasure has begun.
  deleted_at   timestamptz,
  erasure      text        CHECK (erasure IN ('begun', 'done')),

  PRIMARY KEY (blob_id, workspace_id),
  CONSTRAINT only_what_is_deleted_is_erased CHECK (erasure IS NULL OR deleted_at IS NOT NULL)
);

CREATE TRIGGER content_is_immutable
  BEFORE UPDATE OF blob_id, workspace_id, size, sha256, created_at ON aid.blob
  EXECUTE FUNCTION aid.refuse_change('the content of a blob is immutable');


CREATE TABLE aid.document (
  workspace_id uuid        NOT NULL REFERENCES aid.workspace,
  document_id  uuid        NOT NULL,
  revision     bigint      NOT NULL DEFAULT 1,
  created_at   timestamptz NOT NULL DEFAULT now(),
  deleted_at   timestamptz,

  PRIMARY KEY (workspace_id, document_id)
);

-- The application's own name for a document. Apart from it for the reasons of version_name.
CREATE TABLE aid.document_reference (
  document_id  uuid  NOT NULL,
  workspace_id uuid  NOT NULL,
  reference    text  NOT NULL,
  -- Indexed in its place, since an index entry has less room than a reference.
  digest       bytea NOT NULL,

  PRIMARY KEY (document_id, workspace_id),
  FOREIGN KEY (workspace_id, document_id) REFERENCES aid.document (workspace_id, document_id)
);

CREATE INDEX documents_by_reference ON aid.document_reference (digest, workspace_id, document_id);


CREATE TABLE aid.document_version (
  version_id       uuid        NOT NULL,
  workspace_id     uuid        NOT NULL,
  document_id      uuid        NOT NULL,
  version_number   integer     NOT NULL,
  -- A rescan is a new version over the same blob, with the same version_number.
  rescan_number    integer     NOT NULL DEFAULT 0,
  rescan_of        uuid,
  superseded_by    uuid,
  blob_id          uuid        NOT NULL,
  size             bigint      NOT NULL,
  content_sha256   bytea       NOT NULL,
  -- Those of its upload ticket, if that named any.
  allowed_types    text[],
  -- Its jobs wait for those of other versions.
  is_bulk          boolean     NOT NULL DEFAULT false,
  created_at       timestamptz NOT NULL DEFAULT now(),

  security_status  text        NOT NULL DEFAULT 'pending',
  reason           text,
  scanned_sha256   bytea,
  media_type       text,
  scan_engine      text,
  scan_signatures  text,
  scan_threat      text,
  scan_finished_at timestamptz,

  PRIMARY KEY (version_id, workspace_id),
  CONSTRAINT one_version_per_place UNIQUE (document_id, workspace_id, version_number, rescan_number),
  FOREIGN KEY (workspace_id, document_id) REFERENCES aid.document (workspace_id, document_id),
  FOREIGN KEY (workspace_id, blob_id) REFERENCES aid.blob (workspace_id, blob_id),

  CONSTRAINT rescan_names_its_origin CHECK ((rescan_number = 0) = (rescan_of IS NULL)),
  CONSTRAINT security_status_is_known CHECK (
    security_status = ANY ('{pending,scanning,clean,malicious,unscannable,failed,timed_out}')),
  -- finish_scans compares the digests too. This stops any other writer.
  CONSTRAINT clean_means_these_bytes CHECK (
    security_status <> 'clean' OR scanned_sha256 IS NOT DISTINCT FROM content_sha256)
);

-- The predicate is always true, and keeps the index for lists, which repeat it. On a new table a
-- foreign-key check would pick it too, and go on reading the whole workspace for every upload.
CREATE INDEX document_version_by_status
  ON aid.document_version (workspace_id, security_status, document_id)
  WHERE version_number > 0;

CREATE TRIGGER starts_pending
  BEFORE INSERT ON aid.document_version FOR EACH ROW
  WHEN (NEW.security_status <> 'pending')
  EXECUTE FUNCTION aid.refuse_change('a version starts as pending');

CREATE TRIGGER content_is_immutable
  BEFORE UPDATE OF version_id, workspace_id, document_id, version_number, rescan_number,
                   rescan_of, blob_id, size, content_sha256, allowed_types, created_at
  ON aid.document_version
  EXECUTE FUNCTION aid.refuse_change('the content of a version is immutable');

CREATE TRIGGER verdict_is_written_once
  BEFORE UPDATE OF security_status, reason, scanned_sha256, media_type,
                   scan_engine, scan_signatures, scan_threat, scan_finished_at
  ON aid.document_version FOR EACH ROW
  WHEN (NOT (OLD.security_status = 'pending' AND NEW.security_status = 'scanning'
             OR OLD.security_status = 'scanning' AND NEW.security_status <> 'pending'))
  EXECUTE FUNCTION aid.refuse_change('a version goes from pending to scanning to one verdict');

CREATE TRIGGER is_superseded_once
  BEFORE UPDATE OF superseded_by ON aid.document_version FOR EACH ROW
  WHEN (OLD.superseded_by IS NOT NULL)
  EXECUTE FUNCTION aid.refuse_change('a version is superseded only once');


-- Closes the gate on the versions that a blob had when a later scan found a threat in it. Their
-- verdicts stay. It is never lifted: only a rescan, which is a newer version, can be released.
CREATE TABLE aid.hold (
  blob_id            uuid        NOT NULL,
  workspace_id       uuid        NOT NULL,
  last_rescan_number integer     NOT NULL,
  -- The version with that number.
  version_id         uuid        NOT NULL,
  engine             text,
  signatures         text,
  threat             text,
  created_at         timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (blob_id, workspace_id, last_rescan_number),
  FOREIGN KEY (workspace_id, blob_id) REFERENCES aid.blob (workspace_id, blob_id)
);

CREATE TRIGGER is_immutable
  BEFORE UPDATE ON aid.hold
  EXECUTE FUNCTION aid.refuse_change('a hold is immutable');


-- Apart from the immutable version, so that a name can be erased and reports cannot read it.
CREATE TABLE aid.version_name (
  version_id    uuid NOT NULL,
  workspace_id  uuid NOT NULL,
  name          text NOT NULL,
  -- NULL until it is renamed.
  uploaded_name text,

  PRIMARY KEY (version_id, workspace_id),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.document_version (workspace_id, version_id)
);


CREATE TABLE aid.idempotency_key (
  workspace_id   uuid        NOT NULL,
  key_sha256     bytea       NOT NULL,
  request_sha256 bytea       NOT NULL,
  version_id     uuid        NOT NULL,
  created_at     timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (workspace_id, key_sha256),
  -- Deferred: winning the key is what decides whether the version is inserted.
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.document_version (workspace_id, version_id)
    DEFERRABLE INITIALLY DEFERRED
);


-- What has happened to a version, for consumers to subscribe to. It holds only ids.
CREATE TABLE aid.fact (
  fact_id      uuid        NOT NULL DEFAULT aid.new_id(),
  workspace_id uuid        NOT NULL,
  fact_type    text        NOT NULL,
  version_id   uuid        NOT NULL,
  created_at   timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (fact_id, workspace_id),
  CONSTRAINT happens_once UNIQUE (version_id, workspace_id, fact_type),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.document_version (workspace_id, version_id)
);

CREATE TRIGGER is_immutable
  BEFORE UPDATE ON aid.fact
  EXECUTE FUNCTION aid.refuse_change('a fact is immutable');


CALL aid.confine_to_workspace(
  'blob', 'document', 'document_reference', 'document_version', 'hold', 'version_name',
  'idempotency_key', 'fact');


-- A version with the first hold on it, if there is one. is_released is the content gate.
CREATE VIEW aid.version_with_hold WITH (security_invoker) AS
SELECT version.*,
       hold.created_at AS held_at,
       hold.engine AS hold_engine,
       hold.signatures AS hold_signatures,
       hold.threat AS hold_threat,
       blob.deleted_at IS NOT NULL AS is_deleted,
       version.security_status = 'clean' AND hold.blob_id IS NULL AND blob.deleted_at IS NULL
         AS is_released
FROM aid.document_version AS version
CROSS JOIN LATERAL (
  SELECT deleted_at FROM aid.blob WHERE blob_id = version.blob_id LIMIT 1
) AS blob
LEFT JOIN LATERAL (
  SELECT *
  FROM aid.hold
  WHERE blob_id = version.blob_id
    AND workspace_id = version.workspace_id
    AND last_rescan_number >= version.rescan_number
  ORDER BY last_rescan_number
  LIMIT 1
) AS hold ON true;

-- A version as the API reads it. A deleted one is not there.
CREATE VIEW aid.version_detail WITH (security_invoker) AS
SELECT version.workspace_id,
       version.document_id,
       version.version_id,
       version.version_number,
       version.rescan_number,
       version.rescan_of,
       version.superseded_by,
       named.name,
       coalesce(named.uploaded_name, named.name) AS uploaded_name,
       (SELECT reference FROM aid.document_reference WHERE document_id = version.document_id)
         AS reference,
       version.size,
       encode(version.content_sha256, 'hex') AS sha256,
       aid.rfc3339(version.created_at) AS created_at,
       version.security_status,
       version.reason,
       version.media_type,
       version.scan_engine,
       version.scan_signatures,
       version.scan_threat,
       aid.rfc3339(version.scan_finished_at) AS scan_finished_at,
       aid.rfc3339(version.held_at) AS held_at,
       version.hold_engine,
       version.hold_signatures,
       version.hold_threat,
       version.is_released
FROM aid.version_with_hold AS version
LEFT JOIN LATERAL (
  SELECT * FROM aid.version_name WHERE version_id = version.version_id LIMIT 1
) AS named ON true
WHERE NOT version.is_deleted;

-- One input of commit_uploads.
CREATE TYPE aid.upload AS (
  place           bigint,
  workspace_id    uuid,
  document_id     uuid,
  starts_document boolean,
  version_id      uuid,
  name            text,
  blob_id         uuid,
  size            bigint,
  sha256          bytea,
  generation      text,
  key_sha256      bytea,
  request_sha256  bytea,
  correlation_id  text,
  reference       text,
  ticket_sha256   bytea,
  is_bulk         boolean
);

GRANT SELECT
  ON aid.blob, aid.document, aid.document_reference, aid.document_version, aid.hold,
     aid.version_name, aid.version_with_hold, aid.version_detail
  TO aid_api;
GRANT SELECT
  ON aid.blob, aid.document, aid.document_version, aid.hold, aid.fact, aid.version_with_hold
  TO aid_reporter;
