-- Takes what the worker saw of the objects that record_page named: p_seen of them in all, of which
-- some are gone, and some have a wrong tag.
CREATE OR REPLACE FUNCTION aid.record_audits(
  p_bucket_id uuid, p_seen uuid[], p_gone uuid[], p_mistagged uuid[])
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  guarded aid.bucket := aid.enter_bucket(p_bucket_id);
BEGIN
  PERFORM aid.lock_objects(p_seen || p_gone);

  DELETE FROM aid.bucket_object WHERE subject_id = ANY (p_gone) AND bucket_id = guarded.bucket_id;

  UPDATE aid.bucket_object
  SET audited_at = now(),
      due = CASE WHEN subject_id = ANY (p_mistagged) THEN 'live' ELSE due END
  WHERE subject_id = ANY (p_seen) AND bucket_id = guarded.bucket_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.record_audits TO aid_bucket_worker;
