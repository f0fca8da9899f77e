-- Ends those of the uploads that are open: their names go at once, and jobs erase their pieces.
-- The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.close_resumables(p_workspace_id uuid, p_upload_ids uuid[], p_outcome text)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  with_pieces uuid[];
  correlation_ids text[];
BEGIN
  WITH closed AS (
    UPDATE aid.resumable_upload
    SET outcome = p_outcome, writer = NULL, name = NULL, reference = NULL, sealed_password = NULL,
        -- The key is free for another try, unless this one has led to a version.
        key_sha256 = CASE WHEN p_outcome = 'created' THEN key_sha256 END,
        request_sha256 = CASE WHEN p_outcome = 'created' THEN request_sha256 END
    WHERE upload_id = ANY (p_upload_ids) AND outcome IS NULL
    RETURNING upload_id, correlation_id, pieces
  )
  SELECT array_agg(upload_id), array_agg(correlation_id) INTO with_pieces, correlation_ids
  FROM closed
  WHERE pieces > 0;

  IF with_pieces IS NOT NULL THEN
    PERFORM aid.enqueue_jobs('erasure', p_workspace_id, with_pieces, correlation_ids,
                             p_lane_ids => with_pieces);
  END IF;
END
$$;
