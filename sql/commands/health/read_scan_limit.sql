-- The largest file that is scanned whichever worker takes it. Null until one has reported.
CREATE OR REPLACE FUNCTION aid.read_scan_limit()
RETURNS TABLE (largest_file bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  RETURN QUERY SELECT min((report).largest_file) FROM aid.standing_reports('aid_scan_worker');
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_scan_limit TO aid_api;
