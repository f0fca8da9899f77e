-- A workspace's vocabulary: document types, their fields, the choices of a field, people and tags.
-- Documents and rules refer to ids, so a rename changes one row.
CREATE TABLE aid.term (
  term_id      uuid    NOT NULL,
  workspace_id uuid    NOT NULL REFERENCES aid.workspace,
  kind         text    NOT NULL CHECK (kind IN ('type', 'field', 'choice', 'person', 'tag')),
  parent_id    uuid,
  place        integer NOT NULL DEFAULT 0,
  name         text    NOT NULL,
  -- The name without its case.
  name_key     text    NOT NULL,
  value_kind   text    CHECK (value_kind IN ('text', 'number', 'date', 'choice', 'person')),

  PRIMARY KEY (term_id, workspace_id),
  FOREIGN KEY (parent_id, workspace_id) REFERENCES aid.term (term_id, workspace_id)
    ON DELETE CASCADE,
  -- Checked after the statement, so that two names can be swapped.
  CONSTRAINT name_is_unambiguous
    UNIQUE NULLS NOT DISTINCT (workspace_id, kind, parent_id, name_key) DEFERRABLE,
  CONSTRAINT parts_have_a_parent CHECK ((kind IN ('field', 'choice')) = (parent_id IS NOT NULL)),
  CONSTRAINT fields_have_a_kind CHECK ((kind = 'field') = (value_kind IS NOT NULL))
);

CREATE INDEX parts_of_a_term ON aid.term (parent_id) WHERE parent_id IS NOT NULL;


-- A document's type, its assignee, each of its tags, and each field that has a value.
CREATE TABLE aid.document_term (
  document_id   uuid NOT NULL,
  workspace_id  uuid NOT NULL,
  term_id       uuid NOT NULL,
  kind          text NOT NULL CHECK (kind IN ('type', 'person', 'tag', 'field')),
  value         jsonb,
  -- In place of a value, for a choice or a person.
  value_term_id uuid,

  PRIMARY KEY (document_id, workspace_id, term_id),
  FOREIGN KEY (workspace_id, document_id) REFERENCES aid.document (workspace_id, document_id),
  FOREIGN KEY (term_id, workspace_id) REFERENCES aid.term (term_id, workspace_id),
  FOREIGN KEY (value_term_id, workspace_id) REFERENCES aid.term (term_id, workspace_id),
  CONSTRAINT only_fields_have_values
    CHECK (num_nonnulls(value, value_term_id) = (kind = 'field')::integer)
);

CREATE UNIQUE INDEX one_type_and_one_assignee
  ON aid.document_term (document_id, workspace_id, kind) WHERE kind IN ('type', 'person');
CREATE INDEX documents_of_a_term ON aid.document_term (term_id, document_id);
CREATE INDEX documents_of_a_value
  ON aid.document_term (value_term_id) WHERE value_term_id IS NOT NULL;

CALL aid.confine_to_workspace('term', 'document_term');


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

GRANT SELECT ON aid.term, aid.document_term, aid.document_detail TO aid_api;

-- Only the shape of a row of search_documents.
CREATE VIEW aid.search_hit AS
SELECT *, NULL::uuid AS hit_version_id, NULL::real AS rank, NULL::text AS passage
FROM aid.document_detail
WHERE false;
