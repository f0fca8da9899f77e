-- As prune_jobs, but it deletes versions that are older than their workspace's own retention.
-- p_last is the document at which the last call stopped, or the workspace that it finished.
CREATE OR REPLACE FUNCTION aid.prune_expired_versions(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  unfinished uuid;
  keeper aid.workspace;
  above uuid;
  cutoff timestamptz;
  page uuid[];
  expired record;
BEGIN
  PERFORM aid.enter_background();
  pruned := 0;

  unfinished := (SELECT workspace_id FROM aid.document_version WHERE document_id = p_last LIMIT 1);
  above := coalesce(unfinished, p_last);
  -- The lock keeps the retention as it is while we delete by it.
  SELECT * INTO keeper
  FROM aid.workspace
  WHERE retention IS NOT NULL AND workspace_id >= above AND workspace_id <> p_last
  ORDER BY workspace_id
  LIMIT 1
  FOR SHARE;

  above := CASE keeper.workspace_id WHEN unfinished THEN p_last ELSE aid.first_id_at('epoch') END;
  cutoff := now() - make_interval(secs => keeper.retention);
  -- No version is older than its document, and the ids of documents ascend with their age.
  page := ARRAY(
    SELECT document_id
    FROM (SELECT *
          FROM aid.document_listing
          WHERE workspace_id = keeper.workspace_id AND document_id > above
          ORDER BY document_id
          LIMIT greatest(1, p_most / 5)) AS listed
    WHERE created_at < cutoff);

  FOR expired IN
    SELECT document_id, version_number
    FROM aid.version_with_hold
    WHERE document_id = ANY (page) AND rescan_number = 0 AND created_at < cutoff AND NOT is_deleted
      AND NOT (SELECT legal_hold
               FROM aid.document
               WHERE workspace_id = keeper.workspace_id AND document_id = version_with_hold.document_id)
    ORDER BY document_id, version_number
  LOOP
    pruned := pruned + aid.delete_versions(
      keeper.workspace_id, expired.document_id, expired.version_number,
      replace(expired.document_id::text, '-', ''), 'retention', NULL)::integer;
  END LOOP;

  next_last := coalesce(page[cardinality(page)], keeper.workspace_id);
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_expired_versions TO aid_maintenance;
