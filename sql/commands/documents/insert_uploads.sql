-- Inserts document, version, job and outbox row for uploads that are known to be new.
-- The caller has entered the workspace, inserted the blobs, and locked the documents that get a
-- further version.
CREATE OR REPLACE FUNCTION aid.insert_uploads(p_workspace_id uuid, p_uploads aid.upload[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  extended uuid;
BEGIN
  INSERT INTO aid.document (workspace_id, document_id)
  SELECT workspace_id, document_id
  FROM unnest(p_uploads)
  WHERE starts_document;

  INSERT INTO aid.document_listing (workspace_id, document_id, name_key, size, created_at)
  SELECT workspace_id, document_id, aid.name_key(name), size, now()
  FROM unnest(p_uploads)
  WHERE starts_document;

  INSERT INTO aid.document_version
    (version_id, workspace_id, document_id, version_number, blob_id, size, content_sha256,
     is_bulk, allowed_types, ticket_policy)
  SELECT version_id, workspace_id, document_id,
         row_number() OVER (PARTITION BY document_id ORDER BY place)
           + CASE WHEN starts_document THEN 0 ELSE (
               SELECT max(version_number)
               FROM aid.document_version
               WHERE document_id = upload.document_id AND workspace_id = upload.workspace_id)
             END,
         blob_id, size, sha256, is_bulk,
         CASE WHEN ticket_sha256 IS NOT NULL THEN
           (SELECT allowed_types FROM aid.pass WHERE token_sha256 = ticket_sha256)
         END,
         CASE WHEN ticket_sha256 IS NOT NULL THEN
           (SELECT ticket_policy FROM aid.pass WHERE token_sha256 = ticket_sha256)
         END
  FROM unnest(p_uploads) AS upload;

  INSERT INTO aid.version_name (version_id, workspace_id, name)
  SELECT version_id, workspace_id, name
  FROM unnest(p_uploads);

  FOR extended IN SELECT document_id FROM unnest(p_uploads) WHERE NOT starts_document LOOP
    UPDATE aid.document
    SET revision = revision + 1
    WHERE workspace_id = p_workspace_id AND document_id = extended;
    PERFORM aid.refresh_listing(p_workspace_id, extended);
  END LOOP;

  INSERT INTO aid.access_entry (workspace_id, entry_id, at, action, via, key_id, document_id, version_id)
  SELECT workspace_id, aid.new_entry_id(moment), moment, 'upload',
         CASE WHEN ticket_sha256 IS NULL THEN 'key' ELSE 'ticket' END, key_id, document_id, version_id
  FROM unnest(p_uploads), clock_timestamp() AS moment;

  INSERT INTO aid.sealed_password (version_id, workspace_id, sealed)
  SELECT version_id, workspace_id, sealed_password
  FROM unnest(p_uploads)
  WHERE sealed_password IS NOT NULL;

  INSERT INTO aid.block_digests (blob_id, workspace_id, digests)
  SELECT blob_id, workspace_id, block_digests
  FROM unnest(p_uploads)
  WHERE block_digests IS NOT NULL;

  INSERT INTO aid.document_reference (document_id, workspace_id, reference, digest)
  SELECT DISTINCT ON (document_id)
         document_id, workspace_id, reference, pg_catalog.sha256(convert_to(reference, 'UTF8'))
  FROM unnest(p_uploads)
  WHERE reference IS NOT NULL
  ORDER BY document_id, place DESC
  ON CONFLICT (document_id, workspace_id)
  DO UPDATE SET reference = excluded.reference, digest = excluded.digest;

  PERFORM aid.enqueue_jobs('scan', p_workspace_id, array_agg(version_id), array_agg(correlation_id),
                           p_are_bulk => array_agg(is_bulk))
  FROM unnest(p_uploads);
END
$$;
