-- For the uploads of each of the last p_steps spans of p_step, oldest first: how many have their
-- verdict, how many of those are not clean, and how long half and 99 in 100 of them took.
CREATE OR REPLACE FUNCTION aid.chart_verdicts(p_step interval, p_steps integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  first timestamptz := date_bin(p_step, now(), 'epoch') - (p_steps - 1) * p_step;
  lowest uuid := aid.first_id_at(first);
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  WITH measured AS MATERIALIZED (
    SELECT date_bin(p_step, created_at, 'epoch') AS start,
           count(*) AS verdicts,
           count(*) FILTER (WHERE security_status <> 'clean') AS blocked,
           percentile_disc('{0.5,0.99}'::float8[])
             WITHIN GROUP (ORDER BY scan_finished_at - created_at) AS took
    FROM aid.document_version
    -- An id has the time at which its upload began.
    WHERE version_id >= lowest AND scan_finished_at IS NOT NULL
    GROUP BY 1
  )
  SELECT json_build_object(
    'start', aid.rfc3339(start), 'verdicts', coalesce(verdicts, 0), 'blocked', coalesce(blocked, 0),
    'median_ms', CASE WHEN verdicts > 0 THEN aid.milliseconds(took[1]) END,
    'p99_ms', CASE WHEN verdicts > 0 THEN aid.milliseconds(took[2]) END)
  FROM generate_series(first, now(), p_step) AS start
  LEFT JOIN measured USING (start)
  ORDER BY start;
END
$$;

GRANT EXECUTE ON FUNCTION aid.chart_verdicts TO aid_reporter;
