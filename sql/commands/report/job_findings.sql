-- What is wrong with open jobs, or with one. Times of leases decide, never updated_at, which a
-- crash loop keeps fresh.
--
-- is_lost says that the job is overdue and that its message seems to be gone: its queue is among
-- p_short_kinds, which hold fewer messages than jobs wait for, or a much later message has been
-- taken. Any other overdue job is only behind its workers, and a duplicate would not help it.
CREATE OR REPLACE FUNCTION aid.job_findings(
  p_grace interval, p_short_kinds text[], p_only_job_id uuid)
RETURNS TABLE (finding text, job_id uuid, since timestamptz, is_lost boolean)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
  cutoff timestamptz := now() - p_grace;
BEGIN
  RETURN QUERY
  WITH policy AS MATERIALIZED (
    SELECT * FROM aid.job_kind JOIN aid.kind_progress(cutoff) USING (kind)
  ),
  job AS MATERIALIZED (
    SELECT *
    FROM aid.background_job
    WHERE is_open AND coalesce(job_id = p_only_job_id, true)
  )
  SELECT found.finding, job.job_id, found.since, found.can_be_lost AND message.is_lost
  FROM job
  JOIN policy USING (kind),
       LATERAL (SELECT bool_or(event_type = policy.wakeup_type) AS has_wakeup,
                       bool_or(event_type = 'background_job.needs_attention') AS has_poison_event,
                       max(dispatched_at) FILTER (WHERE event_type = policy.wakeup_type) AS sent_at
                FROM aid.domain_event_outbox
                WHERE job_id = job.job_id) AS events,
       LATERAL (SELECT CASE WHEN sent_at IS NOT NULL AND paused_at IS NULL THEN
                         greatest(sent_at, resumed_at, coalesce(lease_until, not_before))
                       END) AS wakeup (due_at),
       LATERAL (SELECT (due_at <= cutoff
                        AND (kind = ANY (p_short_kinds) OR taken_up_to > due_at + p_grace))
                       IS TRUE) AS message (is_lost),
       LATERAL (VALUES
         ('queued_too_long', due_at, true,
          status = 'queued' AND due_at <= cutoff AND (message.is_lost OR NOT is_worked_on)),
         ('expired_leases', lease_until, true, lease_until <= cutoff AND paused_at IS NULL),
         ('active_at_budget', created_at, false,
          status <> 'needs_attention' AND attempts >= max_attempts),
         ('missing_wakeups', created_at, false,
          status <> 'needs_attention' AND has_wakeup IS NOT TRUE),
         ('needs_attention', coalesce(finished_at, updated_at), false, status = 'needs_attention'),
         ('missing_poison_events', coalesce(finished_at, updated_at), false,
          status = 'needs_attention' AND has_poison_event IS NOT TRUE)
       ) AS found (finding, since, can_be_lost, holds)
  WHERE found.holds;
END
$$;
