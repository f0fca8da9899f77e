-- The after_finish hook of automation. The runs, their effects and the job's end are one
-- transaction, which is what applies each step exactly once. See check_fences for a result.
CREATE OR REPLACE FUNCTION aid.finish_automations(p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  done aid.job_outcome;
BEGIN
  FOR done IN SELECT * FROM unnest(p_outcomes) WHERE outcome = 'succeeded' LOOP
    PERFORM aid.record_runs(done.job_id, p_results[done.place] -> 'runs');
  END LOOP;
END
$$;
