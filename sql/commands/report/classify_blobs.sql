-- For each listed blob of one workspace, in order: whether a version refers to it, and its age by
-- the database's clock.
CREATE OR REPLACE FUNCTION aid.classify_blobs(
  p_workspace_id uuid, p_blob_ids uuid[], p_written_at_ms bigint[])
RETURNS TABLE (is_referenced boolean, age_ms bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT (SELECT NOT is_condemned
          FROM aid.blob
          WHERE blob_id = listed.blob_id AND workspace_id = p_workspace_id) IS TRUE,
         greatest(0, (date_part('epoch', now()) * 1000)::bigint - listed.written_at_ms)
  FROM unnest(p_blob_ids, p_written_at_ms) WITH ORDINALITY AS listed (blob_id, written_at_ms, place)
  ORDER BY listed.place;
END
$$;

GRANT EXECUTE ON FUNCTION aid.classify_blobs TO aid_reporter;
