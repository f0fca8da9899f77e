-- Ends attempts of the caller's kind: one row for each, in order. See end_attempts for the outcomes.
-- An attempt has a result or an error. The kind's hooks may refuse a result, and store those that
-- stand in the transaction that ends the job.
CREATE OR REPLACE FUNCTION aid.finish_jobs(
  p_kind text, p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[],
  p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  policy aid.job_kind := aid.enter_kind(p_kind);
  errors text[] := p_errors;
  outcomes aid.job_outcome[];
BEGIN
  -- Hooks read by subscript and end_attempts by unnest. Other bounds would give them different
  -- attempts, and so let a result pass its hook unseen.
  IF concat_ws(' ', array_dims(p_job_ids), array_dims(p_tokens), array_dims(p_results),
               array_dims(p_errors), array_dims(p_crashed)) !~ '^(\[1:\d+\]( |$))*$' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'each array needs one dimension, counted from 1';
  END IF;

  IF policy.before_finish IS NOT NULL THEN
    EXECUTE format('SELECT aid.%I($1, $2, $3, $4)', policy.before_finish)
    INTO errors USING p_job_ids, p_tokens, p_results, p_errors;
  END IF;

  outcomes := aid.end_attempts(policy, p_job_ids, p_tokens, errors, p_crashed);

  IF policy.after_finish IS NOT NULL THEN
    EXECUTE format('SELECT aid.%I($1, $2)', policy.after_finish) USING outcomes, p_results;
  END IF;

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_jobs TO aid_worker;
