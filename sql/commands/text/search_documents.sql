-- A page of the documents that match, each with the passage that matches most. First come those
-- whose name matches, newest first, whatever their status. Then come those whose newest released
-- version has the words in its text, best first.
--
-- p_needles must each occur in the folded words, and p_excluded none. p_query has the needles'
-- words, for the index.
CREATE OR REPLACE FUNCTION aid.search_documents(
  p_workspace_id uuid, p_filter jsonb, p_query text, p_needles text[], p_excluded text[],
  p_offset integer, p_limit integer)
RETURNS SETOF aid.search_hit
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  -- The index has settled the single words.
  phrases text[] := ARRAY(SELECT needle FROM unnest(p_needles) AS needle WHERE needle LIKE ' % _%');
  name_needles text[] := aid.as_name_needles(p_needles);
  name_excluded text[] := aid.as_name_needles(p_excluded);
  candidate record;
  document uuid;
  released uuid;
  found_by_name uuid[] := '{}';
  hits integer := 0;
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  FOR candidate IN SELECT * FROM aid.match_names(p_workspace_id, name_needles) LOOP
    CONTINUE WHEN NOT aid.passes_filter(candidate.document_id, p_filter)
               OR NOT aid.has_needles(' ' || array_to_string(aid.words_of_key(candidate.name_key), ' '),
                                      name_needles, name_excluded);

    released := aid.newest_released(candidate.document_id);
    CONTINUE WHEN p_excluded <> '{}' AND NOT aid.has_needles(
      (SELECT array_to_string(folded, '') FROM aid.version_text WHERE version_id = released),
      '{}', p_excluded);

    found_by_name := found_by_name || candidate.document_id;
    hits := hits + 1;
    CONTINUE WHEN hits <= p_offset;

    RETURN QUERY
    SELECT latest.*, CASE WHEN passage IS NULL THEN latest.version_id ELSE released END, 1::real, passage
    FROM aid.latest_of(candidate.document_id) AS latest, aid.best_passage(released, p_needles) AS passage;
    IF hits = p_offset + p_limit THEN
      RETURN;
    END IF;
  END LOOP;

  FOR candidate IN SELECT * FROM aid.match_words(p_workspace_id, p_query) LOOP
    document := (SELECT document_id FROM aid.document_version WHERE version_id = candidate.version_id);
    CONTINUE WHEN document = ANY (found_by_name)
               OR aid.newest_released(document) IS DISTINCT FROM candidate.version_id
               OR NOT aid.passes_filter(document, p_filter);
    CONTINUE WHEN phrases || p_excluded <> '{}' AND NOT aid.has_needles(
      (SELECT array_to_string(folded, '') FROM aid.version_text WHERE version_id = candidate.version_id),
      phrases, p_excluded);

    hits := hits + 1;
    CONTINUE WHEN hits <= p_offset;

    RETURN QUERY
    SELECT latest.*, candidate.version_id, candidate.rank,
           aid.best_passage(candidate.version_id, p_needles)
    FROM aid.latest_of(document) AS latest;
    EXIT WHEN hits = p_offset + p_limit;
  END LOOP;
END
$$;

GRANT EXECUTE ON FUNCTION aid.search_documents TO aid_api;
