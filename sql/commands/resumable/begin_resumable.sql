-- Opens a resumable upload, and reserves its room in the quota. p_terms has those of its columns
-- that it needs. The outcome is "begun", and upload_id then names it, or the earlier upload that had
-- the same idempotency key. Otherwise it is "too_many_uploads", or as for commit_uploads.
CREATE OR REPLACE FUNCTION aid.begin_resumable(
  p_workspace_id uuid, p_upload_id uuid, p_lifetime interval, p_terms jsonb)
RETURNS TABLE (outcome text, upload_id uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  most_open CONSTANT integer := 10000;
  begun aid.resumable_upload := jsonb_populate_record(NULL::aid.resumable_upload, p_terms);
  earlier aid.resumable_upload;
  refusal text;
BEGIN
  IF NOT aid.lock_for_upload(p_workspace_id, begun.document_id) THEN
    RETURN QUERY SELECT 'no_such_document', NULL::uuid;
    RETURN;
  END IF;

  IF begun.ticket_sha256 IS NOT NULL THEN
    -- A ticket has one open upload, or its holder could reserve the whole quota.
    PERFORM pg_advisory_xact_lock(hashtextextended(encode(begun.ticket_sha256, 'hex'), 0));
    PERFORM aid.close_resumables(p_workspace_id, array_agg(upload_id), 'terminated')
    FROM aid.resumable_upload
    WHERE ticket_sha256 = begun.ticket_sha256 AND upload_id <> p_upload_id;
  ELSIF begun.key_sha256 IS NOT NULL THEN
    PERFORM pg_advisory_xact_lock(hashtextextended(encode(begun.key_sha256, 'hex'), 0));
    PERFORM aid.close_resumables(p_workspace_id, array_agg(upload_id), 'expired')
    FROM aid.resumable_upload
    WHERE key_sha256 = begun.key_sha256 AND expires_at <= now();

    SELECT * INTO earlier FROM aid.resumable_upload WHERE key_sha256 = begun.key_sha256;
    IF FOUND THEN
      RETURN QUERY
      SELECT CASE earlier.request_sha256 WHEN begun.request_sha256 THEN 'begun' ELSE 'key_reused' END,
             earlier.upload_id;
      RETURN;
    END IF;
  END IF;

  refusal := coalesce(
    (SELECT aid.quota_refusal(stored_bytes + begun.size > max_stored_bytes,
                              stored_files >= max_files, backlog >= max_backlog)
     FROM aid.read_quota(p_workspace_id)),
    (SELECT 'too_many_uploads' FROM aid.read_reserved(p_workspace_id) WHERE files >= most_open));

  IF refusal IS NULL THEN
    INSERT INTO aid.resumable_upload
      (upload_id, workspace_id, expires_at, ticket_sha256, size, document_id, name, reference,
       sealed_password, is_bulk, correlation_id, key_sha256, request_sha256)
    VALUES (p_upload_id, p_workspace_id, now() + p_lifetime, begun.ticket_sha256, begun.size,
            begun.document_id, begun.name, begun.reference, begun.sealed_password, begun.is_bulk,
            begun.correlation_id, begun.key_sha256, begun.request_sha256)
    ON CONFLICT DO NOTHING;
  END IF;
  RETURN QUERY SELECT coalesce(refusal, 'begun'), p_upload_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.begin_resumable TO aid_api;
