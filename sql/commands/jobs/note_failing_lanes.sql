-- A lane is failing from a failed attempt until one that does not fail.
CREATE OR REPLACE FUNCTION aid.note_failing_lanes(p_outcomes aid.job_outcome[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  lane record;
BEGIN
  FOR lane IN
    SELECT (SELECT lane_id FROM aid.background_job WHERE job_id = ended.job_id) AS id, workspace_id,
           bool_and(outcome IN ('retry', 'exhausted')) AS is_failing
    FROM unnest(p_outcomes) AS ended
    WHERE outcome IN ('succeeded', 'cancelled', 'retry', 'exhausted')
    GROUP BY 1, 2
    ORDER BY 1
  LOOP
    IF lane.is_failing THEN
      INSERT INTO aid.failing_lane (lane_id, workspace_id)
      VALUES (lane.id, lane.workspace_id)
      ON CONFLICT DO NOTHING;
    ELSE
      DELETE FROM aid.failing_lane WHERE lane_id = lane.id;
    END IF;
  END LOOP;
END
$$;
