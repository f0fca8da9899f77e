-- Says why a page could not be listed. After a second failure in a row the listing starts over,
-- since it may be the marker that the store no longer takes.
CREATE OR REPLACE FUNCTION aid.fail_page(p_bucket_id uuid, p_token uuid, p_trouble text)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  UPDATE aid.bucket
  SET listing_token = NULL,
      trouble = left(p_trouble, 500),
      marker = CASE WHEN trouble IS NULL THEN marker ELSE '' END,
      listed_up_to = CASE WHEN trouble IS NULL THEN listed_up_to ELSE '' END,
      next_page_at = now() + least(list_every, '10 seconds')
  WHERE bucket_id = p_bucket_id AND listing_token = p_token;
END
$$;

GRANT EXECUTE ON FUNCTION aid.fail_page TO aid_bucket_worker;
