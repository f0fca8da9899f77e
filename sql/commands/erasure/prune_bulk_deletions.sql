-- As prune_jobs, for bulk deletions whose jobs have all been pruned.
CREATE OR REPLACE FUNCTION aid.prune_bulk_deletions(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  page uuid[];
BEGIN
  PERFORM aid.enter_background();

  page := ARRAY(
    SELECT deletion_id
    FROM (SELECT * FROM aid.bulk_deletion WHERE deletion_id > p_last ORDER BY deletion_id LIMIT p_most)
         AS deletion
    WHERE created_at < now() - p_retention);

  DELETE FROM aid.bulk_deletion AS deletion
  WHERE deletion_id = ANY (page)
    AND (SELECT true FROM aid.background_job WHERE subject_id = deletion.deletion_id LIMIT 1) IS NULL;
  GET DIAGNOSTICS pruned = ROW_COUNT;

  next_last := page[cardinality(page)];
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_bulk_deletions TO aid_maintenance;
