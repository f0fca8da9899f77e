-- The needles of search_documents, with their words cut and folded as those of a name are.
CREATE OR REPLACE FUNCTION aid.as_name_needles(p_needles text[]) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN ARRAY(
    SELECT ' ' || array_to_string(words, ' ') || CASE WHEN needle LIKE '% ' THEN ' ' ELSE '' END
    FROM unnest(p_needles) AS needle, aid.words_of_key(aid.name_key(needle)) AS words);
END
$$;
