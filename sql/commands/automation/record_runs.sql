-- Stores the runs of one job and applies their steps. The caller holds the fence. A run is
--
--   {"run_id": ID, "rule_id": ID, "depth": 1, "status": "completed", "steps": [...]}
--
-- and a step is a change for apply_change or a "send_webhook", with its "outcome". It can do only
-- what its rule says, to the job's own document.
CREATE OR REPLACE FUNCTION aid.record_runs(p_job_id uuid, p_runs jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  job aid.background_job;
  run jsonb;
  rule aid.rule;
  step record;
  has_changed boolean := false;
BEGIN
  SELECT * INTO STRICT job FROM aid.background_job WHERE job_id = p_job_id;
  PERFORM aid.enter_workspace(job.workspace_id);

  FOR run IN SELECT jsonb_array_elements(p_runs) LOOP
    SELECT * INTO STRICT rule
    FROM aid.rule AS saved
    WHERE workspace_id = job.workspace_id AND rule_id = (run ->> 'rule_id')::uuid
      AND fact_type = (SELECT fact_type FROM aid.fact WHERE fact_id = job.fact_id);

    INSERT INTO aid.automation_run
      (run_id, workspace_id, document_id, version_id, fact_type, rule_id, rule_name, depth, status)
    VALUES ((run ->> 'run_id')::uuid, job.workspace_id, job.lane_id, job.version_id, rule.fact_type,
            rule.rule_id, rule.definition ->> 'name', (run ->> 'depth')::integer, run ->> 'status')
    ON CONFLICT ON CONSTRAINT a_rule_runs_once DO NOTHING;
    CONTINUE WHEN NOT FOUND;

    FOR step IN
      SELECT place::integer, change, change ->> 'action' AS action,
             (change ->> 'term_id')::uuid AS term_id
      FROM jsonb_array_elements(run -> 'steps') WITH ORDINALITY AS planned (change, place)
    LOOP
      IF (rule.definition -> 'steps' -> (step.place - 1) ? step.action
          AND (step.action = 'rename' OR step.term_id = ANY (rule.uses))) IS NOT TRUE THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a step is not its rule''s';
      END IF;

      INSERT INTO aid.automation_step
        (run_id, workspace_id, place, action, field, value, outcome, reason)
      VALUES ((run ->> 'run_id')::uuid, job.workspace_id, step.place, step.action,
              step.change ->> 'field', step.change -> 'value',
              step.change ->> 'outcome', step.change ->> 'reason');
      CONTINUE WHEN step.change ->> 'outcome' <> 'applied';

      IF step.action = 'send_webhook' THEN
        PERFORM aid.announce_run(job, (run ->> 'run_id')::uuid, step.term_id);
      ELSIF aid.apply_change(job.workspace_id, job.lane_id, job.version_id, step.change) THEN
        has_changed := true;
      END IF;
    END LOOP;
  END LOOP;

  UPDATE aid.document
  SET revision = revision + 1
  WHERE workspace_id = job.workspace_id AND document_id = job.lane_id AND has_changed;
END
$$;
