-- Repeats up to p_most jobs that used up their attempts: those in p_ids or, if that is NULL, any
-- with an open incident. A scan has written its verdict, so its way back is a rescan.
CREATE OR REPLACE FUNCTION aid.retry_jobs(p_ids uuid[], p_most integer)
RETURNS TABLE (successor_id uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  job aid.background_job;
BEGIN
  PERFORM aid.enter_background();

  FOR job IN
    SELECT *
    FROM aid.background_job
    WHERE job_id = ANY (coalesce(p_ids, ARRAY(SELECT job_id
                                              FROM aid.background_job
                                              WHERE is_open AND status = 'needs_attention')))
      AND status = 'needs_attention' AND kind <> 'scan' AND repeated_as IS NULL
    ORDER BY job_id
    LIMIT p_most
    FOR NO KEY UPDATE
  LOOP
    RETURN QUERY SELECT aid.repeat_job(job);
  END LOOP;
END
$$;

GRANT EXECUTE ON FUNCTION aid.retry_jobs TO aid_operator;
