-- Gives each object version that is new to a bucket a row, and queues what is due. What was written
-- before the bucket was added goes behind live work. Returns how many jobs it has created.
CREATE OR REPLACE FUNCTION aid.note_objects(p_bucket_id uuid, p_objects jsonb)
RETURNS TABLE (queued integer)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  guarded aid.bucket := aid.enter_bucket(p_bucket_id);
BEGIN
  INSERT INTO aid.bucket_object
    (workspace_id, bucket_id, key, version, etag, identity, size, written_at, due)
  SELECT guarded.workspace_id, guarded.bucket_id, seen.*,
         -- Some stores give whole seconds.
         CASE WHEN written_at < date_trunc('second', guarded.created_at) THEN 'bulk' ELSE 'live' END
  FROM aid.objects_in(p_objects) AS seen
  WHERE guarded.bucket_id IS NOT NULL
  ON CONFLICT ON CONSTRAINT is_noted_once DO NOTHING;

  RETURN QUERY SELECT aid.queue_objects(guarded);
END
$$;

GRANT EXECUTE ON FUNCTION aid.note_objects TO aid_bucket_worker;
