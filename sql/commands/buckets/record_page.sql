-- Notes a page of a listing, which ends with the key p_last_key, and moves on to p_next_marker. If
-- that is empty, the listing is whole. Returns the objects that the worker should look at:
--
-- - Those that the page should have held. Only the store's own word deletes a row, so a store that
--   lists in another order costs requests and no more.
-- - Those whose tag may have been changed. A blocked object is due at each listing, and a clean one
--   each time that its age has doubled.
CREATE OR REPLACE FUNCTION aid.record_page(
  p_bucket_id uuid, p_token uuid, p_objects jsonb, p_last_key bytea, p_next_marker text)
RETURNS TABLE (object jsonb)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  most_missed CONSTANT integer := 1000;
  most_audited CONSTANT integer := 100;
  guarded aid.bucket := aid.enter_bucket(p_bucket_id);
  is_whole boolean := p_next_marker = '';
  -- No byte of UTF-8 is this high.
  up_to bytea := CASE WHEN is_whole THEN '\xff' ELSE substr(p_last_key, 1, 512) END;
  after bytea := guarded.listed_up_to;
BEGIN
  IF (guarded.listing_token = p_token) IS NOT TRUE THEN
    RETURN;
  END IF;

  UPDATE aid.bucket
  SET listing_token = NULL,
      trouble = NULL,
      marker = p_next_marker,
      listed_up_to = CASE WHEN is_whole THEN '' ELSE greatest(up_to, after) END,
      listed_at = CASE WHEN is_whole THEN now() ELSE listed_at END,
      next_page_at = now() + CASE WHEN is_whole THEN list_every ELSE '0' END
  WHERE bucket_id = p_bucket_id;

  PERFORM aid.note_objects(p_bucket_id, p_objects);

  RETURN QUERY
  WITH known AS (
    SELECT candidate, security_status, scanned_at, audited_at,
           -- The last key may have further versions on the next page.
           key_start < up_to
             AND identity NOT IN (SELECT identity FROM aid.objects_in(p_objects)) AS is_missed
    FROM aid.bucket_object AS candidate
    WHERE bucket_id = p_bucket_id AND key_start > after AND key_start <= up_to
      AND due IS NULL AND job_id IS NULL
  )
  SELECT aid.describe_object(candidate)
  FROM ((SELECT candidate FROM known WHERE is_missed LIMIT most_missed)
        UNION ALL
        (SELECT candidate
         FROM known
         WHERE NOT is_missed
           AND (security_status <> 'clean' OR now() - audited_at > audited_at - scanned_at)
         -- In turns, since the blocked ones would otherwise leave no room for the clean ones.
         ORDER BY row_number() OVER (PARTITION BY security_status = 'clean' ORDER BY audited_at),
                  security_status = 'clean'
         LIMIT most_audited)) AS chosen;
END
$$;

GRANT EXECUTE ON FUNCTION aid.record_page TO aid_bucket_worker;
