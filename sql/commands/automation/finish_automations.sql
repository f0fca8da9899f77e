-- Commits plans: one row for each attempt, in order. See finish_jobs for the outcomes. A result is
--
--   {"revision": 3, "digest": "...", "runs": [...]}
--
-- with the revision and digest that the plan was made from. If either is no longer the fence's,
-- the attempt fails with "subject_changed". Otherwise the runs, their effects and the job's end are
-- one transaction, which is what applies each step exactly once.
CREATE OR REPLACE FUNCTION aid.finish_automations(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[], p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  errors text[] := p_errors;
  outcomes aid.job_outcome[];
  attempt record;
  fence record;
  last_document uuid;
  done aid.job_outcome;
BEGIN
  PERFORM aid.enter_background();

  -- In the order in which uploads lock documents.
  FOR attempt IN
    SELECT place, job.lane_id AS document_id, p_results[place] AS plan
    FROM unnest(p_job_ids) WITH ORDINALITY AS input (job_id, place),
         LATERAL (SELECT * FROM aid.background_job WHERE job_id = input.job_id LIMIT 1) AS job
    WHERE p_errors[place] IS NULL AND job.lease_token = p_tokens[place]
    ORDER BY job.workspace_id, job.lane_id, place
  LOOP
    SELECT * INTO fence FROM aid.fence_subject(p_job_ids[attempt.place], p_tokens[attempt.place]);
    errors[attempt.place] := CASE
      WHEN fence.payload IS NULL THEN 'gate_closed'
      WHEN to_jsonb(fence.revision) IS DISTINCT FROM attempt.plan -> 'revision'
        OR fence.digest IS DISTINCT FROM attempt.plan ->> 'digest'
        -- The plan before it is about to change the same document.
        OR attempt.document_id = last_document
        THEN 'subject_changed'
    END;
    last_document := attempt.document_id;
  END LOOP;

  outcomes := aid.finish_jobs('automation', p_job_ids, p_tokens, errors, p_crashed);
  FOR done IN SELECT * FROM unnest(outcomes) WHERE outcome = 'succeeded' LOOP
    PERFORM aid.record_runs(done.job_id, p_results[done.place] -> 'runs');
  END LOOP;

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_automations TO aid_automation_worker;
