-- Whether the dispatchers and workers of each kind have got anywhere since p_cutoff. It tells a
-- backlog, which moves, from work that is stuck.
--
-- taken_up_to: when the latest wake-up was sent whose job a worker has taken.
CREATE OR REPLACE FUNCTION aid.kind_progress(p_cutoff timestamptz)
RETURNS TABLE (kind text, dispatch_is_stalled boolean, is_worked_on boolean, taken_up_to timestamptz)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  SELECT policy.kind,
         coalesce(latest.sent_at <= p_cutoff, true)
           AND aid.dispatch_allowance(policy, p_cutoff) > 0
           AND latest.is_crowded IS NOT TRUE
           AND NOT aid.is_held_back(policy, now()),
         coalesce(latest.worked_at > p_cutoff, false)
           OR EXISTS (SELECT
                      FROM aid.background_job
                      WHERE is_open AND kind = policy.kind AND lease_until > now()),
         latest.taken_up_to
  FROM aid.job_kind AS policy,
       LATERAL (
         SELECT max(sent.dispatched_at) AS sent_at,
                bool_or(aid.is_crowding(policy, job.workspace_id, now()))
                  FILTER (WHERE job.status = 'queued') AS is_crowded,
                max(job.updated_at) FILTER (WHERE job.attempts > 0) AS worked_at,
                max(sent.dispatched_at)
                  FILTER (WHERE job.status = 'succeeded' OR job.lease_until > now()) AS taken_up_to
         FROM (SELECT job_id, dispatched_at
               FROM aid.domain_event_outbox
               WHERE status = 'dispatched' AND kind = policy.kind
               ORDER BY dispatched_at DESC
               LIMIT 2 * policy.largest_window) AS sent,
              LATERAL (SELECT * FROM aid.background_job WHERE job_id = sent.job_id LIMIT 1) AS job
       ) AS latest;
END
$$;
