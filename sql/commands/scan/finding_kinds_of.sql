-- The kinds among the "findings" of a scan's result. NULL if it has not looked for any.
CREATE OR REPLACE FUNCTION aid.finding_kinds_of(p_result jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  IF p_result -> 'findings' = '[]' THEN
    RETURN '{}';
  END IF;
  RETURN CASE WHEN jsonb_typeof(p_result -> 'findings') = 'array' THEN
           ARRAY(SELECT DISTINCT left(finding ->> 'kind', 32)
                 FROM jsonb_array_elements(p_result -> 'findings') AS finding
                 ORDER BY 1
                 LIMIT 16)
         END;
END
$$;
