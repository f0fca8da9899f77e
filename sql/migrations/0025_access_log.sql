-- Who did what in a workspace. It holds ids and fixed words only, so it may outlive an erasure.
-- It has no foreign keys, for that reason and because each would lock a row for every download.
CREATE TABLE aid.access_entry (
  workspace_id uuid        NOT NULL,
  entry_id     uuid        NOT NULL,
  at           timestamptz NOT NULL,
  action       text        NOT NULL,
  via          text        NOT NULL,
  -- For a link or a ticket, the key that made it.
  key_id       uuid,
  document_id  uuid,
  version_id   uuid,
  -- The key, webhook, rule or bulk deletion that was acted on.
  subject_id   uuid,
  detail       text,

  PRIMARY KEY (workspace_id, entry_id)
);

CREATE INDEX access_to_a_document ON aid.access_entry (document_id, entry_id)
  WHERE document_id IS NOT NULL;
-- The two that are left out are most of the log, and are found quickly without it.
CREATE INDEX access_by_rare_action ON aid.access_entry (workspace_id, action, entry_id)
  WHERE action NOT IN ('upload', 'download');

CREATE TRIGGER is_immutable
  BEFORE UPDATE ON aid.access_entry
  EXECUTE FUNCTION aid.refuse_change('an entry of the access log is immutable');

CALL aid.confine_to_workspace('access_entry');

-- With the blob's generation, so that the gate reads that row once.
CREATE OR REPLACE VIEW aid.version_with_hold WITH (security_invoker) AS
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
         AND blob.deleted_at IS NULL AND blob.damaged_at IS NULL AS is_released,
       blob.generation
FROM aid.document_version AS version
CROSS JOIN LATERAL (
  SELECT deleted_at, damaged_at, generation FROM aid.blob WHERE blob_id = version.blob_id LIMIT 1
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

ALTER TYPE aid.upload ADD ATTRIBUTE key_id uuid;

-- Their parameters or their results change.
DROP FUNCTION IF EXISTS
  aid.commit_uploads, aid.open_content, aid.open_derived, aid.present_pass, aid.change_workspace,
  aid.save_webhook, aid.delete_webhook, aid.save_rule;
