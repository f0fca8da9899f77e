-- The documents whose name has every word of p_needles, newest first. See as_name_needles.
CREATE OR REPLACE FUNCTION aid.match_names(p_workspace_id uuid, p_needles text[])
RETURNS TABLE (document_id uuid, name_key text)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
  every_word tsquery := (
    SELECT string_agg(
             quote_literal(aid.word_prefix(p_workspace_id) || word)
               || CASE WHEN needle LIKE '% ' || word THEN ':*' ELSE '' END,
             ' & ')
    FROM unnest(p_needles) AS needle, string_to_table(trim(needle), ' ') AS word);
BEGIN
  -- See match_words.
  SET LOCAL enable_bitmapscan = on;
  SET LOCAL work_mem = '64MB';

  RETURN QUERY
  WITH matched AS MATERIALIZED (
    SELECT * FROM aid.document_listing WHERE aid.indexed_name(workspace_id, name_key) @@ every_word
  )
  SELECT document_id, name_key FROM matched WHERE workspace_id = p_workspace_id ORDER BY 1 DESC;

  SET LOCAL enable_bitmapscan = off;
END
$$;
