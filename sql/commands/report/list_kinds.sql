CREATE OR REPLACE FUNCTION aid.list_kinds()
RETURNS TABLE (kind text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY SELECT job_kind.kind FROM aid.job_kind ORDER BY 1;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_kinds TO aid_reporter;
