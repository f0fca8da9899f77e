-- As prune_jobs. It closes the uploads that have expired, has their pieces erased again where the
-- store may give up a kept copy by now, and forgets them p_retention later.
CREATE OR REPLACE FUNCTION aid.prune_resumable_uploads(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  moment timestamptz := now();
  cutoff timestamptz := moment - p_retention;
  due aid.resumable_upload;
  steps integer := 0;
BEGIN
  PERFORM aid.enter_background();

  FOR due IN
    SELECT *
    FROM aid.resumable_upload
    WHERE expires_at <= moment AND outcome IS NULL
    LIMIT p_most
    FOR NO KEY UPDATE SKIP LOCKED
  LOOP
    PERFORM aid.close_resumables(due.workspace_id, ARRAY[due.upload_id], 'expired');
    steps := steps + 1;
  END LOOP;

  FOR due IN
    SELECT *
    FROM aid.resumable_upload
    WHERE upload_id = ANY (ARRAY(
      SELECT upload_id FROM aid.upload_piece WHERE erase_again_at <= moment LIMIT p_most))
  LOOP
    UPDATE aid.upload_piece SET erase_again_at = NULL WHERE upload_id = due.upload_id;
    PERFORM aid.enqueue_jobs('erasure', due.workspace_id, ARRAY[due.upload_id], ARRAY[due.correlation_id],
                             p_lane_ids => ARRAY[due.upload_id], p_are_bulk => ARRAY[true]);
    steps := steps + 1;
  END LOOP;

  DELETE FROM aid.resumable_upload
  WHERE upload_id = ANY (ARRAY(
    SELECT upload_id
    FROM aid.resumable_upload AS upload
    WHERE expires_at < cutoff AND outcome IS NOT NULL
      AND (SELECT true FROM aid.upload_piece WHERE upload_id = upload.upload_id LIMIT 1) IS NULL
    LIMIT p_most));
  GET DIAGNOSTICS pruned = ROW_COUNT;

  next_last := CASE WHEN steps + pruned > 0 THEN p_last END;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_resumable_uploads TO aid_maintenance;
