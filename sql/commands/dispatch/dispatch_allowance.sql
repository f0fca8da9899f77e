-- How many more wake-ups of a kind may be sent now.
--
-- Fairness is lost once a flood is in a FIFO queue, so only a window of wake-ups may wait there:
-- what workers took in the last second, within the kind's bounds. Only the latest ones count, and
-- only until a worker has seen their job, so jobs in backoff or in a full lane take no room.
--
-- A window that stays full still admits one more after a while. If its messages were lost, each
-- newcomer then pushes one of them out. If workers are only slow or down, the while grows with
-- the wait, so that the flood does not seep through.
CREATE OR REPLACE FUNCTION aid.dispatch_allowance(p_policy aid.job_kind, p_moment timestamptz)
RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
  latest_jobs uuid[];
  sent_at timestamptz[];
  sent_lately integer;
  -- Places in latest_jobs, where 1 is the newest.
  unclaimed integer[];
  window_size integer;
  waiting integer;
  longest_wait interval;
BEGIN
  SELECT array_agg(job_id ORDER BY dispatched_at DESC),
         array_agg(dispatched_at ORDER BY dispatched_at DESC),
         count(*) FILTER (WHERE dispatched_at > p_moment - interval '1 second')
  INTO latest_jobs, sent_at, sent_lately
  FROM (SELECT job_id, dispatched_at
        FROM aid.domain_event_outbox
        WHERE status = 'dispatched' AND kind = p_policy.kind
        ORDER BY dispatched_at DESC
        LIMIT 2 * p_policy.largest_window) AS latest;

  unclaimed := ARRAY(
    SELECT array_position(latest_jobs, job_id)
    FROM aid.background_job
    WHERE job_id = ANY (latest_jobs[:p_policy.largest_window])
      AND status = 'queued' AND attempts = 0 AND NOT was_deferred);

  window_size := least(p_policy.largest_window,
                       greatest(p_policy.smallest_window, sent_lately - cardinality(unclaimed)));
  SELECT count(*), sent_at[1] - sent_at[max(place)] INTO waiting, longest_wait
  FROM unnest(unclaimed) AS place
  WHERE place <= window_size;

  IF waiting < window_size THEN
    RETURN window_size - waiting;
  END IF;
  RETURN (p_moment - sent_at[1] > least(12 * p_policy.window_patience,
                                        greatest(p_policy.window_patience, longest_wait)))::integer;
END
$$;
