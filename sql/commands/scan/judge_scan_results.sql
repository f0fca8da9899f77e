-- The before_finish hook of scans and rechecks. A result about other bytes than the uploaded ones,
-- or "clean" without a digest, counts as a failed attempt.
CREATE OR REPLACE FUNCTION aid.judge_scan_results(
  p_job_ids uuid[], p_tokens uuid[], p_results jsonb[], p_errors text[])
RETURNS text[]
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
  errors text[] := p_errors;
  share record;
  refused record;
BEGIN
  FOR share IN
    SELECT job.workspace_id, array_agg(job.version_id) AS version_ids, array_agg(place) AS places
    FROM unnest(p_job_ids) WITH ORDINALITY AS attempt (job_id, place),
         LATERAL (SELECT * FROM aid.background_job WHERE job_id = attempt.job_id LIMIT 1) AS job
    WHERE p_errors[place] IS NULL
    GROUP BY job.workspace_id
  LOOP
    PERFORM aid.enter_workspace(share.workspace_id);

    FOR refused IN
      SELECT place,
             CASE
               WHEN (status IN ('clean', 'malicious', 'unscannable')) IS NOT TRUE
                 THEN 'result_refused'
               WHEN (status = 'clean' OR sha256 IS NOT NULL)
                AND sha256 IS DISTINCT FROM (SELECT encode(content_sha256, 'hex')
                                             FROM aid.document_version
                                             WHERE version_id = attempt.version_id)
                 THEN 'digest_mismatch'
             END AS error
      FROM unnest(share.version_ids, share.places) AS attempt (version_id, place),
           LATERAL (SELECT p_results[place] ->> 'status', p_results[place] ->> 'sha256')
             AS result (status, sha256)
    LOOP
      errors[refused.place] := refused.error;
    END LOOP;
  END LOOP;

  RETURN errors;
END
$$;
