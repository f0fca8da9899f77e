-- The after_finish hook of the kind "bucket". A result has a "status" if the worker has scanned the
-- object, and "wants_tag" if it could not tag it so.
CREATE OR REPLACE FUNCTION aid.finish_object_scans(p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  done aid.job_outcome;
  object aid.bucket_object;
BEGIN
  -- In the order of lock_objects.
  FOR done IN
    SELECT *
    FROM unnest(p_outcomes)
    WHERE outcome IN ('succeeded', 'cancelled', 'exhausted')
    ORDER BY workspace_id, subject_id
  LOOP
    PERFORM aid.enter_workspace(done.workspace_id);

    UPDATE aid.bucket_object
    SET job_id = nullif(job_id, done.job_id),
        due = CASE
                -- It has not had its turn.
                WHEN done.error = 'bucket_unavailable' THEN coalesce(due, 'bulk')
                -- No worker has written the tag `failed` yet.
                WHEN done.outcome = 'exhausted' AND security_status = 'pending' THEN 'live'
                WHEN done.outcome = 'succeeded' AND p_results[done.place] ? 'wants_tag' THEN 'live'
                ELSE due
              END,
        audited_at = now()
    WHERE subject_id = done.subject_id
    RETURNING * INTO object;
    CONTINUE WHEN NOT FOUND;

    IF done.outcome = 'succeeded' AND p_results[done.place] ? 'status' THEN
      PERFORM aid.record_object_verdict(object, p_results[done.place] - 'wants_tag', done);
    ELSIF done.outcome = 'exhausted' AND object.security_status = 'pending' THEN
      PERFORM aid.record_object_verdict(
        object, jsonb_build_object('status', 'failed', 'reason', done.error), done);
    ELSIF done.outcome = 'cancelled' AND done.error = 'object_missing' THEN
      DELETE FROM aid.bucket_object WHERE subject_id = done.subject_id;
    ELSIF done.outcome = 'cancelled' AND done.error = 'bucket_unavailable' THEN
      -- Whoever holds the bucket may be waiting for this object.
      UPDATE aid.bucket
      SET trouble = 'a worker could not reach it', next_page_at = least(next_page_at, now())
      WHERE bucket_id = (SELECT bucket_id
                         FROM aid.bucket
                         WHERE bucket_id = object.bucket_id AND trouble IS NULL
                         FOR NO KEY UPDATE SKIP LOCKED);
    END IF;
  END LOOP;
END
$$;
