ALTER TABLE aid.workspace
  -- Kinds of finding, or the preset active_content.
  ADD refuse text[] NOT NULL DEFAULT '{}',
  ADD allowed_extensions text[] NOT NULL DEFAULT '{}',
  ADD check_members boolean NOT NULL DEFAULT false,
  ADD max_pixels bigint NOT NULL DEFAULT 80000000 CHECK (max_pixels > 0),
  ADD accept_passwords boolean NOT NULL DEFAULT false;

-- A ticket's refuse, allowed_extensions and check_members. A link may name a whole document.
ALTER TABLE aid.pass
  ADD ticket_policy jsonb,
  DROP CONSTRAINT a_link_names_its_version,
  ADD CONSTRAINT a_link_names_its_subject
    CHECK (purpose = 'upload' OR num_nonnulls(version_id, document_id) = 1);

ALTER TABLE aid.document_version
  ADD ticket_policy jsonb,
  -- NULL until a scan or a recheck has looked for findings.
  ADD finding_kinds text[],
  -- The upload's password opened it. That is gone, so no recheck can read all of it.
  ADD was_unlocked boolean NOT NULL DEFAULT false;

CREATE INDEX documents_with_findings ON aid.document_version (workspace_id, document_id)
  WHERE finding_kinds <> '{}';
CREATE INDEX holds_of_a_workspace ON aid.hold (workspace_id, version_id);

CREATE TRIGGER ticket_policy_is_immutable
  BEFORE UPDATE OF ticket_policy ON aid.document_version FOR EACH STATEMENT
  EXECUTE FUNCTION aid.refuse_change('the content of a version is immutable');

CREATE TRIGGER findings_are_written_once
  BEFORE UPDATE OF finding_kinds, was_unlocked ON aid.document_version FOR EACH ROW
  WHEN (old.finding_kinds IS NOT NULL)
  EXECUTE FUNCTION aid.refuse_change('the findings of a version are written once');

-- What a scan says of a file that has findings or is not clean. It holds the names of members, which
-- are users' text, so it goes when the file's own name does.
CREATE TABLE aid.scan_detail (
  version_id   uuid  NOT NULL,
  workspace_id uuid  NOT NULL,
  -- In both, "where" leaves out the file's own name.
  findings     jsonb NOT NULL,
  members      jsonb NOT NULL,
  message      text,

  PRIMARY KEY (version_id, workspace_id),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.version_name (workspace_id, version_id)
    ON DELETE CASCADE
);

-- An upload's password until its verdict. Only the API and the scan workers have the key.
CREATE TABLE aid.sealed_password (
  version_id   uuid  NOT NULL,
  workspace_id uuid  NOT NULL,
  sealed       bytea NOT NULL,

  PRIMARY KEY (version_id, workspace_id),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.version_name (workspace_id, version_id)
    ON DELETE CASCADE
);

CALL aid.confine_to_workspace('scan_detail', 'sealed_password');

ALTER TYPE aid.upload ADD ATTRIBUTE sealed_password bytea;

-- Its parameters change.
DROP FUNCTION IF EXISTS aid.commit_uploads;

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
       version.is_released,
       CASE WHEN version.finding_kinds = '{}' THEN '[]' WHEN version.finding_kinds IS NOT NULL THEN
         (SELECT jsonb_agg(
                   jsonb_build_object('kind', finding -> 'kind',
                                      'where', to_jsonb(ARRAY[named.name]) || (finding -> 'where'))
                   ORDER BY place)
          FROM aid.scan_detail,
               jsonb_array_elements(findings) WITH ORDINALITY AS listed (finding, place)
          WHERE version_id = version.version_id)
       END AS findings,
       CASE WHEN version.security_status = 'unscannable' THEN
         (SELECT message FROM aid.scan_detail WHERE version_id = version.version_id)
       END AS message,
       version.was_unlocked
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
  ON aid.scan_detail, aid.version_with_hold, aid.version_detail, aid.document_detail
  TO aid_api;
GRANT SELECT ON aid.version_with_hold TO aid_reporter;
