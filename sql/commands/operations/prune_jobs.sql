-- Deletes those of the next p_most jobs after p_last that closed more than p_retention ago, with
-- their outbox rows. A job also stays for that long after its last message was sent, or a late
-- duplicate would be taken for poison. next_last is NULL once the rest are too young.
CREATE OR REPLACE FUNCTION aid.prune_jobs(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  cutoff timestamptz := now() - p_retention;
  page uuid[];
  expired uuid[];
BEGIN
  PERFORM aid.enter_background();

  page := ARRAY(
    SELECT job_id
    FROM (SELECT * FROM aid.background_job WHERE job_id > p_last ORDER BY job_id LIMIT p_most) AS job
    WHERE created_at < cutoff);

  expired := ARRAY(
    SELECT job_id
    FROM aid.background_job AS job
    WHERE job_id = ANY (page)
      AND NOT is_open
      AND greatest(finished_at, incident_closed_at) < cutoff
      AND (SELECT bool_and((dispatched_at < cutoff) IS TRUE)
           FROM aid.domain_event_outbox
           WHERE job_id = job.job_id) IS NOT FALSE
    FOR UPDATE SKIP LOCKED);

  DELETE FROM aid.domain_event_outbox WHERE job_id = ANY (expired);
  DELETE FROM aid.background_job WHERE job_id = ANY (expired);
  RETURN QUERY SELECT cardinality(expired)::bigint, page[cardinality(page)];
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_jobs TO aid_maintenance;
