-- Starts to guard a prefix, or changes how often it is listed and where its events come from.
-- A NULL keeps what is there, or takes the default, and an empty queue means none.
-- Two guards of one object would undo each other's tags, so prefixes may not overlap.
CREATE OR REPLACE FUNCTION aid.save_bucket(
  p_workspace_id uuid, p_url text, p_tags text, p_list_every interval, p_event_queue text)
RETURNS TABLE (outcome text, bucket_id uuid, url text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  known aid.bucket;
BEGIN
  PERFORM aid.enter_background();
  IF NOT aid.lock_workspace(p_workspace_id) THEN
    RETURN QUERY SELECT 'not_found', NULL::uuid, NULL;
    RETURN;
  END IF;
  -- The row that would overlap may not exist yet, so there is none to lock.
  PERFORM pg_advisory_xact_lock('aid.bucket'::regclass::oid::integer, 0);

  SELECT * INTO known
  FROM aid.bucket
  WHERE removed_at IS NULL AND (starts_with(url, p_url) OR starts_with(p_url, url))
  LIMIT 1;

  IF NOT FOUND THEN
    RETURN QUERY
    INSERT INTO aid.bucket (workspace_id, url, tags, list_every, event_queue)
    VALUES (p_workspace_id, p_url, coalesce(p_tags, 'aid'), coalesce(p_list_every, '1 minute'),
            nullif(p_event_queue, ''))
    RETURNING 'added', bucket_id, url;
  ELSIF (known.url, known.workspace_id, known.tags)
        = (p_url, p_workspace_id, coalesce(p_tags, known.tags)) THEN
    RETURN QUERY
    UPDATE aid.bucket
    SET list_every = coalesce(p_list_every, list_every),
        event_queue = nullif(coalesce(p_event_queue, event_queue), ''),
        next_page_at = now()
    WHERE bucket_id = known.bucket_id
    RETURNING 'changed', bucket_id, url;
  ELSE
    RETURN QUERY SELECT 'overlaps', known.bucket_id, known.url;
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.save_bucket TO aid_operator;
