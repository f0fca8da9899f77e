-- Creates jobs for a bucket's due objects, and returns how many. Bulk work only tops up a short
-- backlog, so a bucket of millions never has millions of jobs.
-- The caller has entered its workspace.
CREATE OR REPLACE FUNCTION aid.queue_objects(p_bucket aid.bucket) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
  most CONSTANT integer := 1000;
  backlog integer := (SELECT count(*)
                      FROM (SELECT
                            FROM aid.bucket_object
                            WHERE bucket_id = p_bucket.bucket_id AND job_id IS NOT NULL
                            LIMIT most) AS with_a_job);
  chosen uuid[];
  are_bulk boolean[];
  created uuid[];
BEGIN
  SELECT array_agg(subject_id), array_agg(urgency = 'bulk') INTO chosen, are_bulk
  FROM (VALUES ('live', most), ('bulk', most - backlog)) AS share (urgency, room),
       LATERAL (SELECT subject_id
                FROM aid.bucket_object
                WHERE bucket_id = p_bucket.bucket_id AND due = urgency AND job_id IS NULL
                ORDER BY subject_id
                LIMIT room
                FOR NO KEY UPDATE SKIP LOCKED) AS next_due
  WHERE p_bucket.trouble IS NULL;
  IF chosen IS NULL THEN
    RETURN 0;
  END IF;

  created := aid.enqueue_jobs(
    'bucket', p_bucket.workspace_id, chosen,
    ARRAY(SELECT replace(subject_id::text, '-', '') FROM unnest(chosen) AS subject_id),
    p_are_bulk => are_bulk);

  UPDATE aid.bucket_object AS object
  SET due = NULL, job_id = job.job_id
  FROM (SELECT job_id, subject_id FROM aid.background_job WHERE job_id = ANY (created)) AS job
  WHERE object.subject_id = job.subject_id AND object.subject_id = ANY (chosen);
  RETURN cardinality(created);
END
$$;
