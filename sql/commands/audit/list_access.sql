-- A page of a workspace's access log behind the entry p_last. p_filter may have "actions", a list,
-- and "document_id", "version_id", "key_id", "after" and "before". The narrowest picks the index.
CREATE OR REPLACE FUNCTION aid.list_access(
  p_workspace_id uuid, p_filter jsonb, p_is_oldest_first boolean, p_last uuid, p_limit integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  wanted aid.access_entry := jsonb_populate_record(NULL::aid.access_entry, p_filter);
  actions text[] := ARRAY(SELECT DISTINCT jsonb_array_elements_text(p_filter -> 'actions'));
  -- An id starts with its entry's time, to the millisecond.
  above uuid := greatest(aid.first_id_at((p_filter ->> 'after')::timestamptz),
                         CASE WHEN p_is_oldest_first THEN p_last END,
                         '00000000-0000-0000-0000-000000000000');
  below uuid := least(CASE WHEN p_filter ? 'before' THEN
                        aid.first_id_at((p_filter ->> 'before')::timestamptz)
                      END,
                      CASE WHEN NOT p_is_oldest_first THEN p_last END,
                      'ffffffff-ffff-ffff-ffff-ffffffffffff');
  is_by_action boolean;
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  wanted.document_id := coalesce(
    wanted.document_id,
    (SELECT document_id FROM aid.document_version WHERE version_id = wanted.version_id));
  is_by_action := wanted.document_id IS NULL AND actions <> '{}' AND NOT actions && '{upload,download}';

  RETURN QUERY EXECUTE format($query$
    SELECT json_build_object(
             'id', entry_id, 'at', aid.rfc3339(at), 'action', action,
             'key_id', key_id, 'via', via, 'document_id', document_id, 'version_id', version_id,
             'subject_id', subject_id, 'detail', detail)
    FROM unnest($1) AS one_action,
         LATERAL (SELECT *
                  FROM aid.access_entry
                  WHERE %1$s
                    AND entry_id > $4 AND entry_id < $5
                    AND ($6 = '{}' OR action = ANY ($6))
                    AND ($7 IS NULL OR version_id = $7)
                    AND ($8 IS NULL OR key_id = $8)
                  ORDER BY entry_id %2$s
                  LIMIT $9) AS entry
    ORDER BY entry_id %2$s
    LIMIT $9
    $query$,
    CASE
      WHEN wanted.document_id IS NOT NULL THEN 'document_id = $3'
      WHEN is_by_action
        THEN $by$workspace_id = $2 AND action = one_action AND action NOT IN ('upload', 'download')$by$
      ELSE 'workspace_id = $2'
    END,
    CASE WHEN p_is_oldest_first THEN 'ASC' ELSE 'DESC' END)
  USING CASE WHEN is_by_action THEN actions ELSE '{any}' END, p_workspace_id, wanted.document_id,
        above, below, actions, wanted.version_id, wanted.key_id, p_limit;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_access TO aid_api;
