-- One row for each attempt, in order. See finish_jobs for the outcomes, and store_text for a result.
-- It touches no verdict, however the attempt went, but other bytes than the scanned ones mark the
-- blob as damaged.
CREATE OR REPLACE FUNCTION aid.finish_texts(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[], p_crashed boolean[])
RETURNS TABLE (outcome text, wait_ms bigint, error text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  outcomes aid.job_outcome[] := aid.finish_jobs('text', p_job_ids, p_tokens, p_errors, p_crashed);
  done aid.job_outcome;
BEGIN
  PERFORM aid.record_blob_checks(
    outcomes, 'blob_altered', array_fill(true, ARRAY[cardinality(p_job_ids)]));

  FOR done IN
    SELECT * FROM unnest(outcomes) WHERE outcome = 'succeeded' ORDER BY workspace_id, version_id
  LOOP
    PERFORM aid.store_text(done, p_results[done.place]);
  END LOOP;

  RETURN QUERY SELECT outcome, aid.milliseconds(wait), error FROM unnest(outcomes);
END
$$;

GRANT EXECUTE ON FUNCTION aid.finish_texts TO aid_text_worker;
