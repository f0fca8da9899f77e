-- As prune_jobs, for the entries of the workspaces after p_last. A deleted workspace keeps none.
CREATE OR REPLACE FUNCTION aid.prune_access_log(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  one aid.workspace;
  cutoff timestamptz;
  expired uuid[];
BEGIN
  PERFORM aid.enter_background();

  pruned := 0;
  FOR one IN
    SELECT * FROM aid.workspace WHERE workspace_id > p_last ORDER BY workspace_id LIMIT p_most
  LOOP
    cutoff := CASE WHEN one.deleted_at IS NULL THEN now() - p_retention ELSE 'infinity' END;

    IF cutoff > (SELECT at
                 FROM aid.access_entry
                 WHERE workspace_id = one.workspace_id
                 ORDER BY entry_id
                 LIMIT 1) THEN
      expired := ARRAY(
        SELECT entry_id
        FROM (SELECT *
              FROM aid.access_entry
              WHERE workspace_id = one.workspace_id
              ORDER BY entry_id
              LIMIT p_most - pruned) AS oldest
        WHERE at < cutoff);
      DELETE FROM aid.access_entry WHERE workspace_id = one.workspace_id AND entry_id = ANY (expired);
      pruned := pruned + cardinality(expired);
    END IF;

    -- A full batch may have left some, so the next one starts at this workspace again.
    IF pruned >= p_most THEN
      next_last := coalesce(next_last, p_last);
      EXIT;
    END IF;
    next_last := one.workspace_id;
  END LOOP;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_access_log TO aid_maintenance;
