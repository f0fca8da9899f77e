-- Takes back those grants of a claim whose lane is full, uncharged. The caller holds the rows, and
-- has not charged them yet. Claims at the same moment can each fill a lane.
CREATE OR REPLACE FUNCTION aid.defer_crowded(
  p_policy aid.job_kind, p_outcomes aid.job_outcome[], p_moment timestamptz)
RETURNS aid.job_outcome[]
LANGUAGE plpgsql AS $$
DECLARE
  width_while_failing CONSTANT integer := least(2, p_policy.lane_width);
  crowded record;
BEGIN
  FOR crowded IN
    SELECT place, job_id,
           -- Growing with the job's age, so that a long line asks seldom, and spread by its id.
           interval '100 milliseconds'
             + least(p_moment - created_at, '20 minutes')
               * (get_byte(uuid_send(job_id), 15) / 1024.0) AS wait
    FROM (SELECT claim.place, job.*,
                 row_number() OVER (PARTITION BY job.lane_id ORDER BY claim.place) AS in_line
          FROM unnest(p_outcomes) AS claim,
               LATERAL (SELECT * FROM aid.background_job WHERE job_id = claim.job_id LIMIT 1) AS job
          WHERE claim.outcome = 'granted') AS granted
    WHERE in_line + (SELECT count(*)
                     FROM aid.background_job
                     WHERE running_in_lane = granted.lane_id
                       AND kind = p_policy.kind AND lease_until > p_moment)
        > coalesce(
            (SELECT width_while_failing FROM aid.failing_lane WHERE lane_id = granted.lane_id),
            p_policy.lane_width)
  LOOP
    p_outcomes[crowded.place].outcome := 'crowded';
    p_outcomes[crowded.place].wait := crowded.wait;

    UPDATE aid.background_job
    SET was_deferred = true, not_before = p_moment + crowded.wait
    WHERE job_id = crowded.job_id;
  END LOOP;
  RETURN p_outcomes;
END
$$;
