-- Commits the uploads of any number of workspaces together, one outcome for each, in order:
--
--   created           the version exists with its job and outbox row; also for a repeated call
--   replayed          an earlier upload had this idempotency key; version_id names its version
--   key_reused        an earlier upload had this idempotency key and another request
--   no_such_document  a further version named a document that its workspace does not have, or the
--                     workspace has been deleted
--   too_late          its blob was taken for an orphan, and is condemned
--   storage_quota_exceeded, file_quota_exceeded, backlog_full, ticket_used
--
-- It answers only about its own inputs, so batching gives the API no cross-workspace read.
CREATE OR REPLACE FUNCTION aid.commit_uploads(
  p_workspace_ids uuid[], p_document_ids uuid[], p_starts_document boolean[],
  p_version_ids uuid[], p_names text[],
  p_blob_ids uuid[], p_sizes bigint[], p_sha256s bytea[], p_generations text[],
  p_key_sha256s bytea[], p_request_sha256s bytea[], p_correlation_ids text[],
  p_references text[], p_ticket_sha256s bytea[], p_are_bulk boolean[],
  p_block_digests bytea[] DEFAULT NULL, p_sealed_passwords bytea[] DEFAULT NULL,
  p_key_ids uuid[] DEFAULT NULL)
RETURNS TABLE (outcome text, version_id uuid, version_number integer, created_at text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  -- Workspaces in id order: with quota, documents, blobs, keys and tickets in each, that is the
  -- lock order.
  WITH by_workspace AS MATERIALIZED (
    SELECT workspace_id,
           array_agg(ROW(
             place, workspace_id, p_document_ids[place], p_starts_document[place],
             p_version_ids[place], p_names[place],
             p_blob_ids[place], p_sizes[place], p_sha256s[place], p_generations[place],
             p_key_sha256s[place], p_request_sha256s[place], p_correlation_ids[place],
             p_references[place], p_ticket_sha256s[place], p_are_bulk[place], p_block_digests[place],
             p_sealed_passwords[place], p_key_ids[place]
           )::aid.upload) AS uploads
    FROM unnest(p_workspace_ids) WITH ORDINALITY AS input (workspace_id, place)
    GROUP BY workspace_id
    ORDER BY workspace_id
  )
  SELECT result.outcome, result.version_id, result.version_number, result.created_at
  FROM by_workspace, aid.commit_workspace_uploads(workspace_id, uploads) AS result
  ORDER BY result.place;

  -- Left to the commit, the deferred check would be planned without this command's settings.
  SET CONSTRAINTS ALL IMMEDIATE;
END
$$;

GRANT EXECUTE ON FUNCTION aid.commit_uploads TO aid_api;
