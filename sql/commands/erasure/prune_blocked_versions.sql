-- As prune_jobs, but it deletes versions whose gate has been closed by a verdict or a hold for
-- p_retention. One that has been rescanned goes by its successor, and an open incident keeps one.
CREATE OR REPLACE FUNCTION aid.prune_blocked_versions(
  p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  page uuid[];
  expired aid.version_with_hold;
BEGIN
  PERFORM aid.enter_background();

  page := ARRAY(
    (SELECT version_id
     FROM aid.document_version
     WHERE version_id > p_last
       AND security_status IN ('malicious', 'unscannable', 'failed', 'timed_out')
     ORDER BY version_id LIMIT p_most)
    UNION
    (SELECT version_id FROM aid.hold WHERE version_id > p_last ORDER BY version_id LIMIT p_most)
    ORDER BY version_id
    LIMIT greatest(1, p_most / 5));

  pruned := 0;
  FOR expired IN
    SELECT *
    FROM aid.version_with_hold AS version
    WHERE version_id = ANY (page)
      AND aid.rescan_obstacle(version) IS NULL
      AND greatest(scan_finished_at, held_at) < now() - p_retention
      AND (SELECT is_open FROM aid.background_job WHERE version_id = version.version_id AND kind = 'scan')
          IS NOT TRUE
    ORDER BY workspace_id, document_id
  LOOP
    PERFORM aid.lock_for_deletion(expired.workspace_id, expired.document_id);
    -- A rescan may have got there first.
    CONTINUE WHEN (SELECT superseded_by IS NOT NULL
                   FROM aid.document_version
                   WHERE version_id = expired.version_id);

    pruned := pruned + aid.delete_versions(
      expired.workspace_id, expired.document_id, expired.version_number,
      replace(expired.version_id::text, '-', ''), 'blocked_retention', NULL)::integer;
  END LOOP;

  next_last := page[cardinality(page)];
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_blocked_versions TO aid_maintenance;
