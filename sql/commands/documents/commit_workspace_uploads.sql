-- One workspace's share of commit_uploads: decides which uploads are new and inserts those.
CREATE OR REPLACE FUNCTION aid.commit_workspace_uploads(p_workspace_id uuid, p_uploads aid.upload[])
RETURNS TABLE (place bigint, outcome text, version_id uuid, version_number integer, created_at text)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
  is_open boolean;
  has_quota boolean;
  over_quota jsonb := '{}';
  found_documents uuid[];
  -- Each step leaves those that are still to be inserted.
  admitted aid.upload[];
  won_blobs uuid[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  -- See set_quota and delete_workspace.
  SELECT deleted_at IS NULL INTO is_open
  FROM aid.workspace
  WHERE workspace_id = p_workspace_id
  FOR KEY SHARE;
  PERFORM FROM aid.quota WHERE workspace_id = p_workspace_id FOR NO KEY UPDATE;
  has_quota := FOUND;

  -- The lock makes concurrent further versions take their numbers one after another.
  found_documents := ARRAY(
    SELECT locked.document_id
    FROM (SELECT document_id
          FROM unnest(p_uploads)
          WHERE NOT starts_document
          ORDER BY document_id) AS named,
         LATERAL (SELECT document_id
                  FROM aid.document
                  WHERE workspace_id = p_workspace_id AND document_id = named.document_id
                    AND deleted_at IS NULL
                  FOR NO KEY UPDATE) AS locked);
  admitted := ARRAY(
    SELECT upload
    FROM unnest(p_uploads) AS upload
    WHERE is_open AND (starts_document OR document_id = ANY (found_documents)));

  IF has_quota THEN
    over_quota := aid.refuse_over_quota(p_workspace_id, admitted);
  END IF;

  -- The row is there already if the blob is condemned, or if this call repeats one that committed.
  WITH inserted AS (
    INSERT INTO aid.blob (blob_id, workspace_id, size, sha256, generation)
    SELECT blob_id, workspace_id, size, sha256, generation
    FROM unnest(admitted)
    WHERE NOT over_quota ? version_id::text
    ORDER BY blob_id
    ON CONFLICT DO NOTHING
    RETURNING blob_id
  )
  SELECT array_agg(blob_id) INTO won_blobs FROM inserted;

  INSERT INTO aid.idempotency_key (workspace_id, key_sha256, request_sha256, version_id)
  SELECT workspace_id, key_sha256, request_sha256, version_id
  FROM unnest(admitted)
  WHERE key_sha256 IS NOT NULL AND blob_id = ANY (won_blobs)
  ORDER BY key_sha256, place
  ON CONFLICT DO NOTHING;

  admitted := ARRAY(
    SELECT upload
    FROM unnest(admitted) AS upload
    WHERE upload.blob_id = ANY (won_blobs)
      AND (upload.key_sha256 IS NULL OR upload.version_id = (
             SELECT version_id
             FROM aid.idempotency_key
             WHERE workspace_id = p_workspace_id AND key_sha256 = upload.key_sha256)));

  IF EXISTS (SELECT FROM unnest(admitted) WHERE ticket_sha256 IS NOT NULL) THEN
    admitted := aid.spend_tickets(admitted);
  END IF;

  IF cardinality(admitted) < cardinality(won_blobs) THEN
    DELETE FROM aid.blob
    WHERE blob_id = ANY (ARRAY(SELECT unnest(won_blobs) EXCEPT SELECT blob_id FROM unnest(admitted)));
  END IF;

  PERFORM aid.insert_uploads(p_workspace_id, admitted);
  IF has_quota AND admitted <> '{}' THEN
    UPDATE aid.quota
    SET stored_bytes = stored_bytes + (SELECT sum(size) FROM unnest(admitted)),
        stored_files = stored_files + cardinality(admitted)
    WHERE workspace_id = p_workspace_id;
  END IF;

  RETURN QUERY
  SELECT upload.place,
         CASE
           WHEN version.version_id IS NOT NULL THEN 'created'
           WHEN NOT (is_open AND (upload.starts_document OR upload.document_id = ANY (found_documents)))
             THEN 'no_such_document'
           WHEN earlier.request_sha256 = upload.request_sha256 THEN 'replayed'
           WHEN earlier.request_sha256 IS NOT NULL THEN 'key_reused'
           WHEN upload.ticket_sha256 IS NOT NULL AND upload.blob_id = ANY (won_blobs)
             THEN 'ticket_used'
           ELSE coalesce(over_quota ->> upload.version_id::text, 'too_late')
         END,
         coalesce(version.version_id, earlier.version_id),
         version.version_number,
         aid.rfc3339(version.created_at)
  FROM unnest(p_uploads) AS upload
  LEFT JOIN LATERAL (
    SELECT * FROM aid.document_version WHERE version_id = upload.version_id LIMIT 1
  ) AS version ON true
  LEFT JOIN LATERAL (
    SELECT *
    FROM aid.idempotency_key
    WHERE workspace_id = p_workspace_id AND key_sha256 = upload.key_sha256
    LIMIT 1
  ) AS earlier ON true;
END
$$;
