-- Deletes the next documents of a deleted workspace, and after the last one its terms and the
-- subjects of its other jobs. It is called as prune_jobs is, but keeps its own place.
CREATE OR REPLACE FUNCTION aid.prune_deleted_workspaces(
  p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  doomed aid.workspace;
  page uuid[];
  subjects text;
BEGIN
  PERFORM aid.enter_background();

  SELECT * INTO doomed
  FROM aid.workspace
  WHERE deleted_up_to < 'ffffffff-ffff-ffff-ffff-ffffffffffff'
  LIMIT 1
  FOR NO KEY UPDATE;

  page := ARRAY(
    SELECT document_id
    FROM aid.document
    WHERE workspace_id = doomed.workspace_id AND document_id > doomed.deleted_up_to
    ORDER BY document_id
    LIMIT greatest(1, p_most / 5));

  SELECT count(*) INTO pruned
  FROM unnest(page) AS document_id
  WHERE aid.delete_versions(doomed.workspace_id, document_id, NULL,
                            replace(doomed.workspace_id::text, '-', ''), 'workspace_deletion', NULL);

  UPDATE aid.workspace
  SET deleted_up_to = coalesce(page[cardinality(page)], 'ffffffff-ffff-ffff-ffff-ffffffffffff')
  WHERE workspace_id = doomed.workspace_id;

  IF page = '{}' THEN
    DELETE FROM aid.term WHERE workspace_id = doomed.workspace_id;
    DELETE FROM aid.quota WHERE workspace_id = doomed.workspace_id;
    -- Erasure's own subjects are what is still to be erased.
    FOR subjects IN
      SELECT subject_table FROM aid.job_kind WHERE subject_table IS NOT NULL AND kind <> 'erasure'
    LOOP
      EXECUTE format('DELETE FROM aid.%I WHERE workspace_id = $1', subjects)
      USING doomed.workspace_id;
    END LOOP;
  END IF;

  next_last := doomed.workspace_id;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_deleted_workspaces TO aid_maintenance, aid_operator;
