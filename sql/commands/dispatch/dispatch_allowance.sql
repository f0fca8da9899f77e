-- How many more wake-ups of a kind may be sent now.
--
-- Fairness is lost once a flood is in a FIFO queue, so only a window of wake-ups may wait there:
-- about one second of work, within the kind's bounds. Only the latest ones count, and only until
-- their job's first claim, so jobs in backoff take no room. A window that stays full still admits
-- one more after a while; if its messages were lost, each newcomer then pushes one of them out.
CREATE OR REPLACE FUNCTION aid.dispatch_allowance(p_policy aid.job_kind, p_moment timestamptz)
RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
  latest_jobs uuid[];
  last_sent timestamptz;
  window_size integer;
  waiting integer;
BEGIN
  SELECT array_agg(job_id ORDER BY dispatched_at DESC),
         max(dispatched_at),
         greatest(p_policy.smallest_window,
                  count(*) FILTER (WHERE dispatched_at > p_moment - interval '1 second'))
  INTO latest_jobs, last_sent, window_size
  FROM (SELECT job_id, dispatched_at
        FROM aid.domain_event_outbox
        WHERE status = 'dispatched' AND kind = p_policy.kind
        ORDER BY dispatched_at DESC
        LIMIT p_policy.largest_window) AS latest;

  SELECT count(*) INTO waiting
  FROM aid.background_job
  WHERE job_id = ANY (latest_jobs[:window_size]) AND status = 'queued' AND attempts = 0;

  RETURN greatest(window_size - waiting, (last_sent < p_moment - p_policy.window_patience)::integer);
END
$$;
