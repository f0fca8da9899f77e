-- A name without its case and accents, as search folds a text. It is cut to fit into an index.
-- ICU's collation makes it the same whatever the database's own locale is.
CREATE FUNCTION aid.name_key(name text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN left(
  normalize(
    replace(replace(replace(
      translate(
        regexp_replace(lower(upper(normalize(name, NFKD) COLLATE "und-x-icu")),
                       '[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]', '', 'g'),
        'ðøđħıłς', 'dodhilσ'),
      'æ', 'ae'), 'œ', 'oe'), 'þ', 'th'),
    NFC),
  500) COLLATE "C";

-- Its runs of letters, and those of digits, since names join them as in "scan2026".
-- In scripts that are written without spaces, each character is one.
CREATE FUNCTION aid.words_of_key(name_key text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN array_remove(
  regexp_split_to_array(
    regexp_replace(
      name_key COLLATE "und-x-icu",
      '[0-9]+|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af]',
      ' \& ', 'g'),
    '[^[:alnum:]]+'),
  '');

-- As indexed_words.
CREATE FUNCTION aid.indexed_name(workspace_id uuid, name_key text) RETURNS tsvector
LANGUAGE sql IMMUTABLE
RETURN array_to_tsvector(ARRAY(
  SELECT aid.word_prefix(workspace_id) || unnest(aid.words_of_key(name_key))));

-- What lists sort and filter by: a row for each document that is not deleted, from its latest version.
CREATE TABLE aid.document_listing (
  workspace_id uuid             NOT NULL,
  document_id  uuid             NOT NULL,
  name_key     text COLLATE "C" NOT NULL,
  size         bigint           NOT NULL,
  -- The document's own.
  created_at   timestamptz      NOT NULL
);

-- The policies would hide every row from this.
ALTER TABLE aid.blob NO FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.document NO FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.document_version NO FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.version_name NO FORCE ROW LEVEL SECURITY;
INSERT INTO aid.document_listing
SELECT workspace_id, document_id, aid.name_key(name), size, created_at
FROM (SELECT DISTINCT ON (document_id, workspace_id)
             workspace_id, document_id, name, version.size, document.created_at
      FROM aid.document_version AS version
      JOIN aid.blob USING (blob_id, workspace_id)
      JOIN aid.version_name USING (version_id, workspace_id)
      JOIN aid.document USING (document_id, workspace_id)
      WHERE blob.deleted_at IS NULL
      ORDER BY document_id, workspace_id, version_number DESC, rescan_number DESC) AS latest;
ALTER TABLE aid.document_listing
  ADD PRIMARY KEY (workspace_id, document_id),
  ADD FOREIGN KEY (workspace_id, document_id) REFERENCES aid.document (workspace_id, document_id);
ALTER TABLE aid.blob FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.document FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.document_version FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.version_name FORCE ROW LEVEL SECURITY;

-- The predicates are always true, and keep these indexes for the lists that need them, which repeat them.
CREATE INDEX listing_by_name ON aid.document_listing (workspace_id, name_key, document_id)
  WHERE octet_length(name_key) >= 0;
CREATE INDEX listing_by_size ON aid.document_listing (workspace_id, size, document_id)
  WHERE abs(size) >= 0;
CREATE INDEX listing_by_word ON aid.document_listing
  USING gin (aid.indexed_name(workspace_id, name_key))
  WITH (gin_pending_list_limit = 512);
ALTER INDEX aid.listing_by_word ALTER COLUMN 1 SET STATISTICS 0;

CALL aid.confine_to_workspace('document_listing');
-- As for search_entry. So every command that reads this table names the workspace itself.
CREATE POLICY indexed_search ON aid.document_listing FOR SELECT TO aid_owner
  USING (true);

GRANT SELECT ON aid.document_listing TO aid_api;
GRANT EXECUTE ON FUNCTION aid.name_key TO aid_api;

-- Its parameters change.
DROP FUNCTION IF EXISTS aid.list_documents;
