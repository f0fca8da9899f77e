-- Deletes the next objects of a removed bucket, and after the last one the bucket. It is called as
-- prune_jobs is, but needs no place.
CREATE OR REPLACE FUNCTION aid.prune_removed_buckets(
  p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  SELECT bucket_id INTO next_last
  FROM aid.bucket
  WHERE removed_at IS NOT NULL
  LIMIT 1
  FOR NO KEY UPDATE;

  DELETE FROM aid.bucket_object
  WHERE subject_id = ANY (aid.lock_objects(ARRAY(
          SELECT subject_id FROM aid.bucket_object WHERE bucket_id = next_last LIMIT p_most)));
  GET DIAGNOSTICS pruned = ROW_COUNT;

  DELETE FROM aid.bucket
  WHERE bucket_id = next_last
    AND NOT EXISTS (SELECT FROM aid.bucket_object WHERE bucket_id = next_last);
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_removed_buckets TO aid_maintenance, aid_operator;
