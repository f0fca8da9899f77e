-- Creates jobs for what is due in every bucket, and returns how many.
CREATE OR REPLACE FUNCTION aid.queue_due_objects() RETURNS TABLE (queued integer)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  guarded aid.bucket;
BEGIN
  PERFORM aid.enter_background();

  queued := 0;
  FOR guarded IN SELECT * FROM aid.bucket WHERE removed_at IS NULL LOOP
    PERFORM aid.enter_workspace(guarded.workspace_id);
    queued := queued + aid.queue_objects(guarded);
  END LOOP;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.queue_due_objects TO aid_bucket_worker;
