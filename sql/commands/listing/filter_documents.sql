-- The ids of a page of the documents that pass p_filter. p_sort is "created_at", "name" or "size",
-- with a minus in front to descend. The page before ended with the document p_last, whose name or
-- size was p_last_value. The caller has entered the workspace.
--
-- The member of the filter that narrows most gives the candidates, once for each of its values.
-- Only fixed text goes into the query, and every value is a parameter.
CREATE OR REPLACE FUNCTION aid.filter_documents(
  p_workspace_id uuid, p_filter jsonb, p_sort text, p_last uuid, p_last_value text, p_limit integer)
RETURNS uuid[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  descends boolean := starts_with(p_sort, '-');
  sort_column text := CASE ltrim(p_sort, '-') WHEN 'name' THEN 'name_key' WHEN 'size' THEN 'size' END;
  prefix text := aid.name_key(p_filter ->> 'name_prefix');
  narrowing_values jsonb := '[null]';
  candidates text;
  page uuid[];
BEGIN
  -- An accent alone is left with nothing, and must not select every document.
  IF prefix = '' THEN
    RETURN '{}';
  END IF;

  IF p_filter ? 'reference' THEN
    narrowing_values := p_filter -> 'reference';
    candidates := $from$
      SELECT document_id
      FROM aid.document_reference
      WHERE digest = sha256(convert_to(narrowing #>> '{}', 'UTF8')) AND workspace_id = $1$from$;
  ELSIF p_filter -> 'legal_hold' = 'true' THEN
    candidates := 'SELECT document_id FROM aid.document WHERE workspace_id = $1 AND legal_hold';
  ELSIF p_filter ? 'term_ids' THEN
    narrowing_values := p_filter -> 'term_ids' -> 0;
    candidates := $from$
      SELECT document_id FROM aid.document_term WHERE term_id = (SELECT (narrowing #>> '{}')::uuid)$from$;
  ELSIF p_filter ? 'findings' THEN
    candidates := $from$
      SELECT DISTINCT document_id
      FROM aid.document_version
      WHERE workspace_id = $1 AND finding_kinds <> '{}'$from$;
  ELSIF NOT p_filter -> 'security_status' ? 'clean' THEN
    narrowing_values := p_filter -> 'security_status';
    candidates := $from$
      SELECT DISTINCT document_id
      FROM aid.document_version
      WHERE workspace_id = $1 AND security_status = narrowing #>> '{}' AND version_number > 0$from$;
  END IF;

  -- The planner cannot see that few rows will be read, and might sort the whole workspace. Only for a
  -- prefix is it left to choose, since that can be rare or be every name's.
  PERFORM set_config('enable_sort', (prefix IS NOT NULL)::text, true);

  EXECUTE format($query$
    SELECT ARRAY(
      SELECT document_id
      FROM (SELECT DISTINCT passed.*
            FROM jsonb_path_query($2, 'lax $[*]') AS narrowing,
                 LATERAL (SELECT *
                          FROM (SELECT document_id, name_key, size
                                FROM %1$s
                                WHERE ($4 IS NULL OR %2$s)
                                  AND ($7 IS NULL OR name_key >= $7 AND name_key < $7 || U&'\+10FFFF')
                                  AND ($8 IS NULL OR size >= $8)
                                  AND ($9 IS NULL OR size <= $9)
                                  AND ($10 IS NULL OR created_at >= $10)
                                  AND ($11 IS NULL OR created_at < $11)
                                ORDER BY %3$s
                                -- No limit, but the dear check now runs on sorted rows, until the page is full.
                                LIMIT (SELECT NULL::bigint)) AS candidate
                          WHERE aid.passes_filter(document_id, $3)
                          LIMIT $12) AS passed) AS merged
      ORDER BY %3$s
      LIMIT $12)
    $query$,
    CASE
      WHEN candidates IS NULL THEN format(
        '(SELECT * FROM aid.document_listing WHERE %s) AS listed',
        concat_ws(' AND ', 'workspace_id = $1',
                  CASE WHEN sort_column = 'size' THEN 'abs(size) >= 0' END,
                  CASE WHEN sort_column = 'name_key' OR prefix IS NOT NULL
                    THEN 'octet_length(name_key) >= 0'
                  END))
      ELSE format($from$
        (%s) AS narrowed,
        LATERAL (SELECT name_key, size, created_at
                 FROM aid.document_listing
                 WHERE workspace_id = $1 AND document_id = narrowed.document_id
                 LIMIT 1) AS listed$from$, candidates)
    END,
    format(CASE sort_column
             WHEN 'name_key' THEN '(name_key, document_id) %s ($5, $4)'
             WHEN 'size'     THEN '(size, document_id) %s ($6, $4)'
             ELSE                 'document_id %s $4'
           END,
           CASE WHEN descends THEN '<' ELSE '>' END),
    concat_ws(', ', sort_column || CASE WHEN descends THEN ' DESC' ELSE '' END,
                    'document_id' || CASE WHEN descends THEN ' DESC' ELSE '' END))
  INTO page
  USING p_workspace_id, narrowing_values, p_filter, p_last,
        aid.name_key(p_last_value), CASE sort_column WHEN 'size' THEN p_last_value::bigint END,
        prefix, (p_filter ->> 'min_size')::bigint, (p_filter ->> 'max_size')::bigint,
        (p_filter ->> 'created_after')::timestamptz, (p_filter ->> 'created_before')::timestamptz,
        p_limit;

  PERFORM set_config('enable_sort', 'on', true);
  RETURN page;
END
$$;

GRANT EXECUTE ON FUNCTION aid.filter_documents TO aid_api;
