-- Ends attempts, for every job kind: one outcome for each, in order. An attempt succeeded if its
-- error is NULL. p_crashed marks those whose engine died under them; they run alone from now on.
--
-- The token decides, not the clock: a lease that has run out is still its owner's until a claim
-- takes the job.
CREATE OR REPLACE FUNCTION aid.end_attempts(
  p_policy aid.job_kind, p_job_ids uuid[], p_tokens uuid[], p_errors text[],
  p_crashed boolean[])
RETURNS aid.job_outcome[]
LANGUAGE plpgsql AS $$
DECLARE
  locked uuid[] := aid.lock_jobs(p_policy.kind, p_job_ids);
  moment timestamptz := clock_timestamp();
  outcomes aid.job_outcome[];
  ended uuid[];
  places bigint[];
BEGIN
  WITH decided AS (
    SELECT attempt.place, attempt.error, job.*,
           CASE
             WHEN job.finished_token = attempt.token
              AND job.status NOT IN ('queued', 'running')    THEN 'finished'
             WHEN job.finished_token = attempt.token
              AND job.status = 'queued'                      THEN 'too_early'
             WHEN (job.lease_token = attempt.token) IS NOT TRUE THEN 'lease_lost'
             WHEN job.job_id <> ALL (locked)                 THEN 'busy'
             WHEN row_number() OVER same_attempt > 1         THEN 'busy'
             WHEN attempt.error IS NULL                      THEN 'succeeded'
             WHEN attempt.error = ANY (p_policy.final_errors) THEN 'cancelled'
             WHEN job.attempts >= p_policy.max_attempts      THEN 'exhausted'
             ELSE                                                 'retry'
           END AS outcome
    FROM unnest(p_job_ids, p_tokens, p_errors)
         WITH ORDINALITY AS attempt (job_id, token, error, place)
    LEFT JOIN LATERAL (
      SELECT * FROM aid.background_job WHERE job_id = attempt.job_id AND kind = p_policy.kind LIMIT 1
    ) AS job ON true
    WINDOW same_attempt AS (PARTITION BY attempt.job_id, attempt.token ORDER BY attempt.place)
  )
  SELECT array_agg(ROW(
           place, outcome, job_id, workspace_id, version_id, attempts,
           CASE outcome
             WHEN 'retry'
               THEN aid.backoff(attempts, p_policy.first_backoff, p_policy.longest_backoff)
             WHEN 'too_early' THEN not_before - moment
             ELSE moment - created_at
           END,
           error, correlation_id, subject_id
         )::aid.job_outcome ORDER BY place),
         array_agg(job_id) FILTER (WHERE outcome IN ('succeeded', 'cancelled', 'exhausted', 'retry')),
         array_agg(place) FILTER (WHERE outcome IN ('succeeded', 'cancelled', 'exhausted', 'retry'))
  INTO outcomes, ended, places
  FROM decided;

  UPDATE aid.background_job AS job
  SET (status, not_before, runs_alone, last_error, finished_at) = (
        SELECT CASE WHEN outcome IN ('succeeded', 'cancelled') THEN outcome ELSE 'queued' END,
               CASE outcome WHEN 'retry' THEN moment + wait ELSE job.not_before END,
               job.runs_alone OR p_crashed[place] IS TRUE,
               coalesce(error, job.last_error),
               CASE WHEN outcome IN ('succeeded', 'cancelled') THEN moment END
        FROM (SELECT (outcomes[places[array_position(ended, job.job_id)]]).*) AS own),
      finished_token = lease_token,
      lease_token = NULL,
      lease_until = NULL,
      attempt_deadline = NULL,
      updated_at = moment
  WHERE job_id = ANY (ended);

  PERFORM aid.exhaust_jobs(p_policy, outcomes);
  IF p_policy.lane_width > 1 THEN
    PERFORM aid.note_failing_lanes(outcomes);
  END IF;
  RETURN coalesce(outcomes, '{}');
END
$$;
