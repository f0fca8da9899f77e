ALTER TABLE aid.document ADD legal_hold boolean NOT NULL DEFAULT false;
ALTER TABLE aid.document
  ADD CONSTRAINT held_is_not_deleted CHECK (NOT legal_hold OR deleted_at IS NULL);
CREATE INDEX documents_under_legal_hold ON aid.document (workspace_id, document_id) WHERE legal_hold;

-- In seconds. Versions are deleted at this age.
ALTER TABLE aid.workspace ADD retention bigint CHECK (retention > 0);
CREATE INDEX workspaces_with_retention ON aid.workspace (workspace_id) WHERE retention IS NOT NULL;

-- A version with the columns of its document.
CREATE OR REPLACE VIEW aid.document_detail WITH (security_invoker) AS
SELECT version.*,
       document.revision,
       aid.rfc3339(document.created_at) AS document_created_at,
       (SELECT jsonb_build_object(
                 'legal_hold', document.legal_hold,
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


ALTER TABLE aid.quota
  ADD max_files    bigint CHECK (max_files >= 0),
  ADD stored_files bigint NOT NULL DEFAULT 0;

-- For the usage of a workspace that has no quota, and so no count.
CREATE INDEX blobs_of_a_workspace ON aid.blob (workspace_id) INCLUDE (size)
  WHERE deleted_at IS NULL AND NOT is_condemned;

-- The policies would hide every row from this update.
ALTER TABLE aid.blob NO FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.quota NO FORCE ROW LEVEL SECURITY;
UPDATE aid.quota
SET stored_files = (SELECT count(*)
                    FROM aid.blob
                    WHERE workspace_id = quota.workspace_id
                      AND deleted_at IS NULL AND NOT is_condemned);
ALTER TABLE aid.blob FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.quota FORCE ROW LEVEL SECURITY;

-- Their parameters or their results change.
DROP FUNCTION IF EXISTS
  aid.change_document, aid.delete_document, aid.delete_versions, aid.delete_workspace,
  aid.read_quota, aid.set_quota;
