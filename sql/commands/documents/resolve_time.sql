-- p_time, or else the time p_ago before now, by the database's clock.
CREATE OR REPLACE FUNCTION aid.resolve_time(p_time timestamptz, p_ago interval)
RETURNS TABLE (moment text)
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY
  SELECT to_char(coalesce(p_time, now() - p_ago) AT TIME ZONE 'UTC',
                 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"');
END
$$;

GRANT EXECUTE ON FUNCTION aid.resolve_time TO aid_api, aid_operator, aid_admin;
