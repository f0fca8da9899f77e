-- For each listed blob of one workspace, in order: whose it is, and its age by the database's
-- clock. Another workspace's counts too, since a blob that was moved by hand may be the only copy.
CREATE OR REPLACE FUNCTION aid.classify_blobs(
  p_workspace_id uuid, p_blob_ids uuid[], p_written_at_ms bigint[])
RETURNS TABLE (referenced_in uuid, age_ms bigint, workspace_exists boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT (SELECT workspace_id
          FROM (SELECT workspace_id
                FROM aid.blob
                WHERE blob_id = listed.blob_id AND NOT is_condemned AND erasure IS DISTINCT FROM 'done'
                UNION ALL
                SELECT workspace_id
                FROM aid.upload_piece
                WHERE blob_id = listed.blob_id AND kept_reason IS NULL) AS referring
          ORDER BY workspace_id = p_workspace_id DESC
          LIMIT 1),
         greatest(0, (date_part('epoch', now()) * 1000)::bigint - listed.written_at_ms),
         EXISTS (SELECT FROM aid.workspace WHERE workspace_id = p_workspace_id)
  FROM unnest(p_blob_ids, p_written_at_ms) WITH ORDINALITY AS listed (blob_id, written_at_ms, place)
  ORDER BY listed.place;
END
$$;

GRANT EXECUTE ON FUNCTION aid.classify_blobs TO aid_reporter;
