-- The claim decision for every job kind: one outcome for each wake-up, in order. The worker mints
-- the tokens, so repeating a call after a lost reply costs nothing. p_alone says that the worker
-- runs nothing else and will start nothing else.
CREATE OR REPLACE FUNCTION aid.grant_leases(
  p_policy aid.job_kind, p_job_ids uuid[], p_workspace_ids uuid[], p_event_ids uuid[],
  p_event_types text[], p_tokens uuid[], p_lease interval, p_alone boolean)
RETURNS aid.job_outcome[]
LANGUAGE plpgsql AS $$
DECLARE
  locked uuid[] := aid.lock_jobs(p_policy.kind, p_job_ids);
  moment timestamptz := clock_timestamp();
  outcomes aid.job_outcome[];
  charged uuid[];
  places bigint[];
BEGIN
  WITH decided AS (
    SELECT wakeup.place, job.*,
           CASE
             WHEN job.job_id IS NULL                         THEN 'poison'
             WHEN job.status NOT IN ('queued', 'running')    THEN 'finished'
             WHEN job.job_id <> ALL (locked)                 THEN 'busy'
             WHEN row_number() OVER same_job > 1             THEN 'busy'
             WHEN job.lease_until > moment
              AND job.lease_token = wakeup.token             THEN 'granted_again'
             WHEN job.lease_until > moment                   THEN 'leased'
             WHEN p_policy.paused_at IS NOT NULL             THEN 'paused'
             WHEN job.attempts >= p_policy.max_attempts      THEN 'exhausted'
             WHEN job.not_before > moment                    THEN 'too_early'
             WHEN job.finished_token = wakeup.token          THEN 'busy'
             WHEN (job.runs_alone OR job.status = 'running')
              AND p_policy.isolates_suspects
              AND NOT (p_alone AND cardinality(p_job_ids) = 1) THEN 'must_run_alone'
             ELSE                                                 'granted'
           END AS outcome,
           -- An expired lease is all that a crashed or hung attempt leaves behind.
           CASE
             WHEN job.status = 'queued'                   THEN job.last_error
             WHEN job.lease_until >= job.attempt_deadline THEN 'attempt_timeout'
             ELSE                                              'worker_lost'
           END AS error
    FROM unnest(p_job_ids, p_workspace_ids, p_event_ids, p_event_types, p_tokens)
         WITH ORDINALITY AS wakeup (job_id, workspace_id, event_id, event_type, token, place)
    -- A message authorises nothing: every id in it must agree with the job and its event.
    LEFT JOIN LATERAL (
      SELECT *
      FROM aid.background_job AS named
      WHERE named.job_id = wakeup.job_id
        AND named.workspace_id = wakeup.workspace_id
        AND named.kind = p_policy.kind
        AND wakeup.event_type = p_policy.wakeup_type
        AND wakeup.event_id = (
              SELECT event_id
              FROM aid.domain_event_outbox
              WHERE job_id = named.job_id AND event_type = p_policy.wakeup_type)
      LIMIT 1
    ) AS job ON true
    WINDOW same_job AS (
      PARTITION BY job.job_id ORDER BY job.lease_token = wakeup.token DESC, wakeup.place)
  )
  SELECT array_agg(ROW(
           place, outcome, job_id, workspace_id, version_id,
           attempts + (outcome = 'granted')::integer,
           CASE outcome
             WHEN 'granted'       THEN p_policy.attempt_timeout
             WHEN 'granted_again' THEN attempt_deadline - moment
             WHEN 'leased'        THEN lease_until - moment
             WHEN 'too_early'     THEN not_before - moment
             WHEN 'paused'        THEN interval '2 seconds'
             WHEN 'exhausted'     THEN moment - created_at
           END,
           error,
           correlation_id, subject_id
         )::aid.job_outcome ORDER BY place)
  INTO outcomes
  FROM decided;

  IF p_policy.lane_width IS NOT NULL THEN
    outcomes := aid.defer_crowded(p_policy, outcomes, moment);
  END IF;

  SELECT array_agg(job_id), array_agg(place) INTO charged, places
  FROM unnest(outcomes)
  WHERE outcome = 'granted';

  UPDATE aid.background_job
  SET status = 'running',
      attempts = attempts + 1,
      runs_alone = p_policy.isolates_suspects AND (runs_alone OR status = 'running'),
      last_error = (outcomes[places[array_position(charged, job_id)]]).error,
      lease_token = p_tokens[places[array_position(charged, job_id)]],
      lease_until = moment + least(p_lease, p_policy.attempt_timeout),
      attempt_deadline = moment + p_policy.attempt_timeout,
      updated_at = moment
  WHERE job_id = ANY (charged);

  -- The worker's first renewal counts from this answer, not from the one that was lost.
  PERFORM aid.renew_leases(p_policy.kind, ARRAY[job_id], ARRAY[p_tokens[place]], p_lease)
  FROM unnest(outcomes)
  WHERE outcome = 'granted_again';

  PERFORM aid.exhaust_jobs(p_policy, outcomes);
  RETURN coalesce(outcomes, '{}');
END
$$;
