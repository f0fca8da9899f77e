-- The after_finish hook of text. See store_text for a result. It touches no verdict, however the
-- attempt went, but other bytes than the scanned ones mark the blob as damaged.
CREATE OR REPLACE FUNCTION aid.finish_texts(p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  done aid.job_outcome;
BEGIN
  PERFORM aid.record_blob_checks(
    p_outcomes, 'blob_altered', array_fill(true, ARRAY[cardinality(p_outcomes)]));

  FOR done IN
    SELECT * FROM unnest(p_outcomes) WHERE outcome = 'succeeded' ORDER BY workspace_id, version_id
  LOOP
    PERFORM aid.store_text(done, p_results[done.place]);
  END LOOP;
END
$$;
