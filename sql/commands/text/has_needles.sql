-- Whether words, each behind a space, hold every one of p_needles and none of p_excluded.
CREATE OR REPLACE FUNCTION aid.has_needles(p_words text, p_needles text[], p_excluded text[])
RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  words text := coalesce(p_words, '') || ' ';
BEGIN
  RETURN NOT EXISTS (SELECT FROM unnest(p_needles) AS one WHERE strpos(words, one) = 0)
     AND NOT EXISTS (SELECT FROM unnest(p_excluded) AS one WHERE strpos(words, one) > 0);
END
$$;
