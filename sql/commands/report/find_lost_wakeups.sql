-- The jobs that repair should re-arm, oldest first.
CREATE OR REPLACE FUNCTION aid.find_lost_wakeups(
  p_grace interval, p_short_kinds text[], p_most integer)
RETURNS TABLE (job_id uuid)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT job_id
  FROM aid.job_findings(p_grace, p_short_kinds, NULL)
  WHERE is_lost
  ORDER BY since
  LIMIT p_most;
END
$$;

GRANT EXECUTE ON FUNCTION aid.find_lost_wakeups TO aid_reporter;
