-- A page of the documents whose newest released version matches, best first, each with the passage
-- that matches most. p_needles must each occur in the version's folded words, and p_excluded none.
-- p_query has their words, for the index.
CREATE OR REPLACE FUNCTION aid.search_documents(
  p_workspace_id uuid, p_filter jsonb, p_query text, p_needles text[], p_excluded text[],
  p_offset integer, p_limit integer)
RETURNS SETOF aid.search_hit
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  -- The index has settled the single words.
  phrases text[] := ARRAY(SELECT needle FROM unnest(p_needles) AS needle WHERE needle LIKE ' % _%');
  candidate record;
  version aid.version_with_hold;
  words text;
  hits integer := 0;
  best integer;
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  FOR candidate IN SELECT * FROM aid.match_words(p_workspace_id, p_query) LOOP
    SELECT * INTO version
    FROM aid.version_with_hold
    WHERE document_id = (SELECT document_id
                         FROM aid.document_version
                         WHERE version_id = candidate.version_id)
      AND is_released
    ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
    LIMIT 1;
    CONTINUE WHEN version.version_id IS DISTINCT FROM candidate.version_id
               OR NOT aid.passes_filter(version.document_id, p_filter);

    IF phrases || p_excluded <> '{}' THEN
      words := (SELECT array_to_string(folded, '') || ' '
                FROM aid.version_text
                WHERE version_id = candidate.version_id);
      CONTINUE WHEN EXISTS (SELECT FROM unnest(phrases) AS one WHERE strpos(words, one) = 0)
                 OR EXISTS (SELECT FROM unnest(p_excluded) AS one WHERE strpos(words, one) > 0);
    END IF;

    hits := hits + 1;
    CONTINUE WHEN hits <= p_offset;

    -- Chosen apart from its use, since each use of the array reads the whole text again.
    best := (SELECT place
             FROM aid.version_text,
                  unnest(passages, folded) WITH ORDINALITY AS piece (passage, folded_words, place)
             WHERE version_id = candidate.version_id AND passage IS NOT NULL
             ORDER BY (SELECT count(*)
                       FROM unnest(p_needles) AS needle
                       WHERE strpos(folded_words || ' ', needle) > 0) DESC,
                      place
             LIMIT 1);

    RETURN QUERY
    SELECT latest.*, candidate.version_id, candidate.rank,
           -- With its neighbours, since a hit may lie at its edge.
           (SELECT array_to_string(passages[best - 1 : best + 1], '')
            FROM aid.version_text
            WHERE version_id = candidate.version_id)
    FROM aid.latest_of(version.document_id) AS latest;
    EXIT WHEN hits = p_offset + p_limit;
  END LOOP;
END
$$;

GRANT EXECUTE ON FUNCTION aid.search_documents TO aid_api;
