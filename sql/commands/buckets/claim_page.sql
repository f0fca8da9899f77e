-- Gives the caller the next page to list, of the bucket that has waited longest. No row if none is
-- due. If the caller dies, the page is due again after p_lease.
CREATE OR REPLACE FUNCTION aid.claim_page(p_token uuid, p_lease interval)
RETURNS TABLE (bucket_id uuid, url text, tags text, marker text, has_trouble boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  UPDATE aid.bucket
  SET listing_token = p_token, next_page_at = now() + p_lease
  WHERE bucket_id = (SELECT bucket_id
                     FROM aid.bucket
                     WHERE removed_at IS NULL AND next_page_at <= now()
                     ORDER BY next_page_at
                     LIMIT 1
                     FOR NO KEY UPDATE SKIP LOCKED)
  RETURNING bucket_id, url, tags, marker, trouble IS NOT NULL;
END
$$;

GRANT EXECUTE ON FUNCTION aid.claim_page TO aid_bucket_worker;
