-- One row for each check of jobs and the outbox that finds something. Its samples are the oldest.
CREATE OR REPLACE FUNCTION aid.check_jobs(p_grace interval, p_short_kinds text[], p_samples integer)
RETURNS TABLE (finding text, count bigint, failed bigint, oldest_ms bigint, samples text)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT finding, count(*), count(*) FILTER (WHERE has_failed), aid.milliseconds(now() - min(since)),
         array_to_string((array_agg(job_id ORDER BY since))[:p_samples], ' ')
  FROM (SELECT finding, job_id, since, has_failed FROM aid.outbox_findings(now() - p_grace)
        UNION ALL
        SELECT finding, job_id, since, false FROM aid.job_findings(p_grace, p_short_kinds, NULL))
       AS found
  GROUP BY finding;
END
$$;

GRANT EXECUTE ON FUNCTION aid.check_jobs TO aid_reporter;
