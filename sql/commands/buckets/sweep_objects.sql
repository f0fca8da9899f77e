-- A sweep's walk over guarded objects, newest first. It makes up to p_most of them due, and says
-- where it has got to: NULL at the end. The caller holds the sweep.
CREATE OR REPLACE FUNCTION aid.sweep_objects(
  p_sweep aid.recheck_sweep, p_most integer, OUT made_due integer, OUT reached uuid)
LANGUAGE plpgsql AS $$
DECLARE
  -- An id starts with the time at which the object was first seen, by another clock than the store's.
  lowest uuid := aid.first_id_at(p_sweep.created_from - interval '1 day');
  below uuid := coalesce(p_sweep.last_object_id, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
  page aid.bucket_object[];
  chosen uuid[];
BEGIN
  page := ARRAY(
    SELECT object
    FROM aid.bucket_object AS object
    WHERE subject_id >= lowest AND subject_id < below AND p_sweep.only_version_id IS NULL
    ORDER BY subject_id DESC
    LIMIT 1000);
  chosen := ARRAY(
    SELECT subject_id
    FROM unnest(page) AS object
    -- One that is being scanned may be about to turn clean by the old signatures.
    WHERE (security_status = 'clean'
           OR security_status = 'pending' AND p_sweep.request IS NULL
              AND (SELECT status = 'running' FROM aid.background_job WHERE job_id = object.job_id))
      AND written_at >= p_sweep.created_from AND written_at < p_sweep.created_until
      AND (p_sweep.only_workspace_id IS NULL OR workspace_id = p_sweep.only_workspace_id)
      AND (scan ->> 'signatures' = p_sweep.signatures) IS NOT TRUE
    LIMIT p_most);

  PERFORM aid.lock_objects(chosen);
  UPDATE aid.bucket_object SET due = 'bulk' WHERE subject_id = ANY (chosen) AND due IS NULL;

  made_due := cardinality(chosen);
  reached := CASE made_due WHEN p_most THEN chosen[p_most] ELSE (page[cardinality(page)]).subject_id END;
END
$$;
