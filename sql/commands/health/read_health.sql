-- How the processes of these roles are. A role that has never reported has no row.
CREATE OR REPLACE FUNCTION aid.read_health(p_roles name[])
RETURNS TABLE (role name, host text, faults text, largest_file bigint, is_live boolean,
               has_stopped boolean, age_ms bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY
  SELECT asked, (report).host, array_to_string((report).faults, ' '), (report).largest_file,
         standing.is_live, (report).has_stopped, aid.milliseconds(now() - (report).reported_at)
  FROM unnest(p_roles) AS asked, aid.standing_reports(asked) AS standing
  ORDER BY 1, 2;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_health TO aid_reporter;
