-- Those of the uploads that the workspace has no room for, by version id. The caller holds the
-- quota's row. A repeat of an upload that is stored takes no room.
CREATE OR REPLACE FUNCTION aid.refuse_over_quota(p_workspace_id uuid, p_uploads aid.upload[])
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  quota record := aid.read_quota(p_workspace_id);
  refusals jsonb := '{}';
  upload aid.upload;
  refusal text;
BEGIN
  FOR upload IN SELECT * FROM unnest(p_uploads) ORDER BY place LOOP
    CONTINUE WHEN EXISTS (SELECT FROM aid.document_version WHERE version_id = upload.version_id)
               OR EXISTS (SELECT
                          FROM aid.idempotency_key
                          WHERE workspace_id = p_workspace_id AND key_sha256 = upload.key_sha256);

    refusal := aid.quota_refusal(quota.stored_bytes + upload.size > quota.max_stored_bytes,
                                 quota.stored_files >= quota.max_files,
                                 quota.backlog >= quota.max_backlog);
    IF refusal IS NOT NULL THEN
      refusals[upload.version_id::text] := to_jsonb(refusal);
    ELSE
      quota.stored_files := quota.stored_files + 1;
      quota.stored_bytes := quota.stored_bytes + upload.size;
      quota.backlog := quota.backlog + 1;
    END IF;
  END LOOP;
  RETURN refusals;
END
$$;
