-- The index keeps each word behind a prefix of its workspace, so that a search costs the same
-- however many others use the word. Four characters are what a full entry has room for, and so
-- two workspaces can share a prefix: it is no guard.
CREATE FUNCTION aid.word_prefix(workspace_id uuid) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN right(workspace_id::text, 4);

CREATE FUNCTION aid.indexed_words(workspace_id uuid, words tsvector) RETURNS tsvector
LANGUAGE sql IMMUTABLE
RETURN array_to_tsvector(ARRAY(
  SELECT aid.word_prefix(workspace_id) || word
  -- Older entries have the workspace's id among their words.
  FROM unnest(array_remove(tsvector_to_array(words), workspace_id::text)) AS word));

DROP INDEX aid.search_entry_by_word;

CREATE INDEX search_entry_by_word ON aid.search_entry
  USING gin (aid.indexed_words(workspace_id, words))
  WITH (gin_pending_list_limit = 512);

-- ANALYZE would hold every sampled entry in memory, for a plan that is never in doubt.
ALTER INDEX aid.search_entry_by_word ALTER COLUMN 1 SET STATISTICS 0;
