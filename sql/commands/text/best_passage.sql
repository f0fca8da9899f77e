-- The passage of a version's text that has most of p_needles, with its neighbours, since a hit may
-- lie at its edge.
CREATE OR REPLACE FUNCTION aid.best_passage(p_version_id uuid, p_needles text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  -- Chosen apart from its use, since each use of the array reads the whole text again.
  best integer := (
    SELECT place
    FROM aid.version_text,
         unnest(passages, folded) WITH ORDINALITY AS piece (passage, folded_words, place)
    WHERE version_id = p_version_id AND passage IS NOT NULL
    ORDER BY (SELECT count(*)
              FROM unnest(p_needles) AS needle
              WHERE strpos(folded_words || ' ', needle) > 0) DESC,
             place
    LIMIT 1);
BEGIN
  RETURN (SELECT array_to_string(passages[best - 1 : best + 1], '')
          FROM aid.version_text
          WHERE version_id = p_version_id);
END
$$;
