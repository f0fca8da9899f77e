-- After finished_uploads.sql. Every text has the word "invoice", and one in seven "overdue".
CREATE TEMPORARY VIEW written AS
SELECT *, format('invoice %s n%s', (ARRAY['overdue'])[1 + abs(hashint4(number)) % 7], number) AS words
FROM upload;

INSERT INTO aid.version_text (version_id, workspace_id, passages, folded, is_truncated, used_ocr)
SELECT id, workspace_id, ARRAY[words], ARRAY[' ' || words, ' |'], false, false FROM written;

INSERT INTO aid.search_entry (version_id, workspace_id, words)
SELECT id, workspace_id, to_tsvector('simple', words) FROM written;
