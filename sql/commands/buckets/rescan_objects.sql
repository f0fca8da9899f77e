-- Has a bucket's blocked objects with one of the statuses judged anew, and returns how many.
CREATE OR REPLACE FUNCTION aid.rescan_objects(p_bucket_id uuid, p_statuses text[])
RETURNS TABLE (objects bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  guarded aid.bucket := aid.enter_bucket(p_bucket_id);
  chosen uuid[] := aid.lock_objects(ARRAY(
    SELECT subject_id
    FROM aid.bucket_object
    WHERE bucket_id = guarded.bucket_id AND security_status = ANY (p_statuses)));
BEGIN
  UPDATE aid.bucket_object
  SET security_status = 'pending', scan = NULL, scanned_at = NULL, due = 'bulk'
  WHERE subject_id = ANY (chosen) AND security_status NOT IN ('pending', 'clean');
  GET DIAGNOSTICS objects = ROW_COUNT;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.rescan_objects TO aid_operator;
