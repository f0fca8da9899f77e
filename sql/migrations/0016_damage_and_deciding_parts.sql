-- Set while the stored bytes are known not to be the uploaded ones. `generation` is then the mark of
-- the wrong bytes, or empty if the finder did not say.
ALTER TABLE aid.blob ADD damaged_at timestamptz;

-- The SHA-256 of each 128 KiB of a blob, one after another. A blob of one block has no row, and an
-- older blob gets its row at its first download. Reports cannot read it and erasure removes it,
-- since the digest of a short last block gives its bytes away.
CREATE TABLE aid.block_digests (
  blob_id      uuid  NOT NULL,
  workspace_id uuid  NOT NULL,
  digests      bytea NOT NULL,

  PRIMARY KEY (blob_id, workspace_id),
  FOREIGN KEY (workspace_id, blob_id) REFERENCES aid.blob (workspace_id, blob_id)
);

-- Not compressed, so that a range reads only its own digests.
ALTER TABLE aid.block_digests ALTER digests SET STORAGE EXTERNAL;

ALTER TYPE aid.upload ADD ATTRIBUTE block_digests bytea;


-- Why a later scan could not read all of the file. NULL in a hold for a threat.
ALTER TABLE aid.hold ADD reason text;

-- The names of the members that lead from a file to the part that decided its verdict, or the hold
-- that names this version. They are users' text, so they go when the file's own name does.
CREATE TABLE aid.deciding_part (
  version_id   uuid    NOT NULL,
  workspace_id uuid    NOT NULL,
  is_of_hold   boolean NOT NULL,
  -- Empty if the file itself decided.
  members      text[]  NOT NULL,

  PRIMARY KEY (version_id, workspace_id, is_of_hold),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.version_name (workspace_id, version_id)
    ON DELETE CASCADE
);

CALL aid.confine_to_workspace('block_digests', 'deciding_part');


-- A sweep that is taken up again ends with a second walk, over the versions up to this time.
ALTER TABLE aid.recheck_sweep ADD extended_until timestamptz;

-- The next `aid recheck` must start afresh: what an open sweep has passed, the old scanner judged.
UPDATE aid.recheck_sweep SET finished_at = now() WHERE request IS NOT NULL AND finished_at IS NULL;


-- Their parameters or results change.
DROP FUNCTION IF EXISTS
  aid.commit_uploads, aid.open_content, aid.open_content_for_text, aid.page_of_blobs;

-- The views over it go too, and the commands that take or return their rows.
DROP VIEW aid.version_with_hold CASCADE;

-- A version with the first hold on it, if there is one. is_released is the content gate.
CREATE VIEW aid.version_with_hold WITH (security_invoker) AS
SELECT version.*,
       hold.created_at AS held_at,
       hold.version_id AS hold_version_id,
       hold.engine AS hold_engine,
       hold.signatures AS hold_signatures,
       hold.threat AS hold_threat,
       hold.reason AS hold_reason,
       blob.damaged_at,
       blob.deleted_at IS NOT NULL AS is_deleted,
       version.security_status = 'clean' AND hold.blob_id IS NULL
         AND blob.deleted_at IS NULL AND blob.damaged_at IS NULL AS is_released
FROM aid.document_version AS version
CROSS JOIN LATERAL (
  SELECT deleted_at, damaged_at FROM aid.blob WHERE blob_id = version.blob_id LIMIT 1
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
       CASE WHEN version.security_status IN ('malicious', 'unscannable') THEN
         (SELECT to_jsonb(named.name || members)
          FROM aid.deciding_part
          WHERE version_id = version.version_id AND NOT is_of_hold)
       END AS scan_where,
       aid.rfc3339(version.scan_finished_at) AS scan_finished_at,
       aid.rfc3339(version.held_at) AS held_at,
       version.hold_engine,
       version.hold_signatures,
       version.hold_threat,
       version.hold_reason,
       CASE WHEN version.held_at IS NOT NULL THEN
         (SELECT to_jsonb(named.name || members)
          FROM aid.deciding_part
          WHERE version_id = version.hold_version_id AND is_of_hold)
       END AS hold_where,
       aid.rfc3339(version.damaged_at) AS damaged_at,
       version.is_released
FROM aid.version_with_hold AS version
LEFT JOIN LATERAL (
  SELECT * FROM aid.version_name WHERE version_id = version.version_id LIMIT 1
) AS named ON true
WHERE NOT version.is_deleted;

-- A version with the columns of its document.
CREATE VIEW aid.document_detail WITH (security_invoker) AS
SELECT version.*,
       document.revision,
       aid.rfc3339(document.created_at) AS document_created_at,
       (SELECT jsonb_build_object(
                 'type', max(term.name) FILTER (WHERE own.kind = 'type'),
                 'assignee', max(term.name) FILTER (WHERE own.kind = 'person'),
                 'tags', coalesce(
                   jsonb_agg(term.name ORDER BY term.name_key) FILTER (WHERE own.kind = 'tag'),
                   '[]'),
                 'fields', coalesce(
                   jsonb_object_agg(
                     term.name,
                     coalesce(own.value, (SELECT to_jsonb(name)
                                          FROM aid.term
                                          WHERE term_id = own.value_term_id))
                   ) FILTER (WHERE own.kind = 'field'),
                   '{}'))
        FROM aid.document_term AS own,
             LATERAL (SELECT * FROM aid.term WHERE term_id = own.term_id LIMIT 1) AS term
        WHERE own.document_id = version.document_id) AS metadata
FROM aid.version_detail AS version,
     LATERAL (SELECT *
              FROM aid.document
              WHERE workspace_id = version.workspace_id AND document_id = version.document_id
              LIMIT 1) AS document;

-- Only the shape of a row of search_documents.
CREATE VIEW aid.search_hit AS
SELECT *, NULL::uuid AS hit_version_id, NULL::real AS rank, NULL::text AS passage
FROM aid.document_detail
WHERE false;

-- Only the shape of a row of open_delivery.
CREATE VIEW aid.outgoing_delivery AS
SELECT *,
       NULL::uuid AS event_id, NULL::text AS event_type, NULL::text AS happened_at,
       NULL::text AS url, NULL::text AS secrets, NULL::bigint AS unix_time, NULL::jsonb AS extras
FROM aid.version_detail
WHERE false;

GRANT SELECT
  ON aid.deciding_part, aid.version_with_hold, aid.version_detail, aid.document_detail
  TO aid_api;
GRANT SELECT ON aid.version_with_hold TO aid_reporter;
