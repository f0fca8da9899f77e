-- The reports that count for a role: those of its live processes or, if it has none, the last.
CREATE OR REPLACE FUNCTION aid.standing_reports(p_role name)
RETURNS TABLE (report aid.process_health, is_live boolean)
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY
  SELECT health, true
  FROM aid.process_health AS health
  WHERE role_name = p_role AND NOT has_stopped AND reported_at > now() - interval '8 seconds';

  IF NOT FOUND THEN
    RETURN QUERY
    SELECT health, false
    FROM aid.process_health AS health
    WHERE role_name = p_role
    ORDER BY reported_at DESC
    LIMIT 1;
  END IF;
END
$$;
