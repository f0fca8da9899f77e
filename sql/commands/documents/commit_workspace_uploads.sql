-- One workspace's share of commit_uploads: decides which uploads are new and inserts those.
CREATE OR REPLACE FUNCTION aid.commit_workspace_uploads(p_workspace_id uuid, p_uploads aid.upload[])
RETURNS TABLE (place bigint, outcome text, version_id uuid, version_number integer, created_at text)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
  found_documents uuid[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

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
                  FOR NO KEY UPDATE) AS locked);

  INSERT INTO aid.idempotency_key (workspace_id, key_sha256, request_sha256, version_id)
  SELECT workspace_id, key_sha256, request_sha256, version_id
  FROM unnest(p_uploads)
  WHERE key_sha256 IS NOT NULL AND (starts_document OR document_id = ANY (found_documents))
  ORDER BY key_sha256, place
  ON CONFLICT DO NOTHING;

  PERFORM aid.insert_uploads(p_workspace_id, ARRAY(
    SELECT upload
    FROM unnest(p_uploads) AS upload
    WHERE (upload.starts_document OR upload.document_id = ANY (found_documents))
      AND (upload.key_sha256 IS NULL OR upload.version_id = (
             SELECT version_id
             FROM aid.idempotency_key
             WHERE workspace_id = p_workspace_id AND key_sha256 = upload.key_sha256))
      -- Already there if this call repeats one whose reply was lost.
      AND (SELECT true FROM aid.document_version WHERE version_id = upload.version_id) IS NULL));

  RETURN QUERY
  SELECT upload.place,
         CASE
           WHEN version.version_id IS NOT NULL THEN 'created'
           WHEN NOT (upload.starts_document OR upload.document_id = ANY (found_documents))
             THEN 'no_such_document'
           WHEN earlier.request_sha256 = upload.request_sha256 THEN 'replayed'
           ELSE 'key_reused'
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
