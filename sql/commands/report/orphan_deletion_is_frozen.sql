CREATE OR REPLACE FUNCTION aid.orphan_deletion_is_frozen()
RETURNS TABLE (is_frozen boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  SELECT NOT EXISTS (
    SELECT FROM aid.orphan_deletion WHERE NOT is_frozen AND blob_table_oid = 'aid.blob'::regclass);
END
$$;

GRANT EXECUTE ON FUNCTION aid.orphan_deletion_is_frozen TO aid_reporter;
