-- What the guard's worker has to watch.
CREATE OR REPLACE FUNCTION aid.read_buckets()
RETURNS TABLE (bucket_id uuid, url text, event_queue text, has_trouble boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT bucket_id, url, event_queue, trouble IS NOT NULL
  FROM aid.bucket
  WHERE removed_at IS NULL;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_buckets TO aid_bucket_worker;
