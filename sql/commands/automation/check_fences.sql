-- The before_finish hook of automation. A result is
--
--   {"revision": 3, "digest": "...", "runs": [...]}
--
-- with the revision and digest that the plan was made from. If either is no longer the fence's,
-- the attempt fails with "subject_changed". The documents stay locked until the plans are applied.
CREATE OR REPLACE FUNCTION aid.check_fences(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[])
RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
  errors text[] := p_errors;
  attempt record;
  fence record;
  last_document uuid;
BEGIN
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
  RETURN errors;
END
$$;
