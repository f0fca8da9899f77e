-- Gives each version a successor: a pending version over the same blob, in the same place of its
-- document, with a scan job. One row for each, in order: the successor, or else the obstacle.
-- There is no other way back from a verdict, and only a scanner can release the successor.
-- An incident on the old version is closed. If a workspace is given, others' versions are not found.
CREATE OR REPLACE FUNCTION aid.rescan_versions(
  p_version_ids uuid[], p_workspace_id uuid DEFAULT NULL, p_admin_key_id uuid DEFAULT NULL)
RETURNS TABLE (successor_id uuid, obstacle text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  successors uuid[] := array_fill(NULL::uuid, ARRAY[cardinality(p_version_ids)]);
  obstacles text[] := array_fill('not_found'::text, ARRAY[cardinality(p_version_ids)]);
  asked record;
  origin aid.version_with_hold;
  successor uuid;
BEGIN
  PERFORM aid.enter_workspace_or_all(p_workspace_id);

  -- In the order in which uploads lock documents.
  FOR asked IN
    SELECT input.place, version.version_id, version.workspace_id, version.document_id
    FROM unnest(p_version_ids) WITH ORDINALITY AS input (version_id, place),
         LATERAL (SELECT *
                  FROM aid.document_version
                  WHERE version_id = input.version_id
                  LIMIT 1) AS version
    ORDER BY version.workspace_id, version.document_id
  LOOP
    PERFORM FROM aid.document
    WHERE workspace_id = asked.workspace_id AND document_id = asked.document_id
    FOR NO KEY UPDATE;

    SELECT * INTO origin FROM aid.version_with_hold WHERE version_id = asked.version_id;
    obstacles[asked.place] := aid.rescan_obstacle(origin);
    CONTINUE WHEN obstacles[asked.place] IS NOT NULL;

    successor := aid.new_id();
    successors[asked.place] := successor;

    INSERT INTO aid.document_version
      (version_id, workspace_id, document_id, version_number, rescan_number, rescan_of,
       blob_id, size, content_sha256, allowed_types, ticket_policy)
    VALUES (successor, origin.workspace_id, origin.document_id, origin.version_number,
            origin.rescan_number + 1, origin.version_id,
            origin.blob_id, origin.size, origin.content_sha256, origin.allowed_types,
            origin.ticket_policy);

    INSERT INTO aid.version_name (version_id, workspace_id, name, uploaded_name)
    SELECT successor, workspace_id, name, uploaded_name
    FROM aid.version_name
    WHERE version_id = origin.version_id;

    UPDATE aid.document_version SET superseded_by = successor WHERE version_id = origin.version_id;

    UPDATE aid.background_job
    SET incident_closed_at = coalesce(incident_closed_at, now())
    WHERE version_id = origin.version_id AND kind = 'scan' AND status = 'needs_attention';

    UPDATE aid.document
    SET revision = revision + 1
    WHERE workspace_id = origin.workspace_id AND document_id = origin.document_id;

    PERFORM aid.record_operation(origin.workspace_id, 'rescan', p_admin_key_id, origin.version_id,
                                 p_document_id => origin.document_id, p_version_id => successor);

    PERFORM aid.enqueue_jobs(
      'scan', origin.workspace_id, ARRAY[successor], ARRAY[replace(successor::text, '-', '')]);
  END LOOP;

  RETURN QUERY SELECT * FROM unnest(successors, obstacles);
END
$$;

GRANT EXECUTE ON FUNCTION aid.rescan_versions TO aid_operator, aid_admin;
