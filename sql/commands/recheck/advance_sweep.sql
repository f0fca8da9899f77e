-- Queues up to p_most rechecks of a sweep, or of the sweep for new signatures if p_sweep_id is
-- NULL. The jobs and the sweep's place move in one transaction, so it can stop at any moment.
-- After the versions come the objects of guarded buckets.
-- No row means that there is no such sweep, or that it has finished.
CREATE OR REPLACE FUNCTION aid.advance_sweep(p_sweep_id uuid, p_most integer)
RETURNS TABLE (queued_now integer, queued bigint, is_waiting boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  largest_backlog CONSTANT integer := 1000;
  sweep aid.recheck_sweep;
  page aid.version_with_hold[];
  chosen aid.version_with_hold[];
  reached uuid;
  objects record;
BEGIN
  PERFORM aid.enter_background();

  SELECT * INTO sweep
  FROM aid.recheck_sweep
  WHERE finished_at IS NULL AND coalesce(sweep_id = p_sweep_id, request IS NULL)
  LIMIT 1
  FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    RETURN;
  END IF;

  IF EXISTS (SELECT
             FROM aid.domain_event_outbox
             WHERE status = 'pending' AND NOT bypasses_window AND kind = 'recheck'
             OFFSET largest_backlog - 1) THEN
    RETURN QUERY SELECT 0, sweep.queued, true;
    RETURN;
  END IF;

  page := ARRAY(
    SELECT aid.page_of_versions(sweep.last_version_id, sweep.created_from, sweep.only_version_id));
  chosen := ARRAY(
    SELECT version
    FROM unnest(page) AS version
    -- One that is being scanned may be about to turn clean by the old signatures.
    WHERE (security_status = 'clean' OR security_status = 'scanning' AND sweep.request IS NULL)
      AND held_at IS NULL AND NOT is_deleted
      AND created_at >= sweep.created_from AND created_at < sweep.created_until
      AND (sweep.only_workspace_id IS NULL OR workspace_id = sweep.only_workspace_id)
      AND (scan_signatures = sweep.signatures) IS NOT TRUE
    LIMIT p_most);
  reached := CASE
               WHEN cardinality(chosen) = p_most THEN (chosen[p_most]).version_id
               ELSE (page[cardinality(page)]).version_id
             END;

  PERFORM aid.enqueue_jobs(
    'recheck', workspace_id, array_agg(version_id),
    array_agg(replace(sweep.sweep_id::text, '-', '')))
  FROM unnest(chosen) AS version
  -- A recheck that has not started yet will meet the newest signatures.
  WHERE (SELECT true
         FROM aid.background_job AS job
         WHERE job.kind = 'recheck' AND job.version_id = version.version_id
           AND job.status = 'queued'
         LIMIT 1) IS NULL
  GROUP BY workspace_id;

  IF reached IS NULL THEN
    objects := aid.sweep_objects(sweep, p_most);
    IF objects.reached IS NOT NULL THEN
      RETURN QUERY
      UPDATE aid.recheck_sweep
      SET last_object_id = objects.reached, queued = queued + objects.made_due
      WHERE sweep_id = sweep.sweep_id
      RETURNING objects.made_due, queued, false;
      RETURN;
    END IF;
  END IF;

  IF reached IS NULL AND sweep.extended_until > sweep.created_until THEN
    RETURN QUERY
    UPDATE aid.recheck_sweep
    SET created_from = greatest(created_from, created_until),
        created_until = extended_until,
        last_version_id = NULL,
        last_object_id = NULL
    WHERE sweep_id = sweep.sweep_id
    RETURNING 0, queued, false;
    RETURN;
  END IF;

  RETURN QUERY
  UPDATE aid.recheck_sweep
  SET last_version_id = coalesce(reached, last_version_id),
      queued = queued + cardinality(chosen),
      finished_at = CASE WHEN reached IS NULL THEN now() END
  WHERE sweep_id = sweep.sweep_id
  RETURNING cardinality(chosen), queued, false;
END
$$;

GRANT EXECUTE ON FUNCTION aid.advance_sweep TO aid_maintenance, aid_operator;
