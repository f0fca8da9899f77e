CREATE OR REPLACE FUNCTION aid.freeze_orphan_deletion(p_frozen boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  UPDATE aid.orphan_deletion SET is_frozen = p_frozen, blob_table_oid = 'aid.blob'::regclass;
END
$$;

GRANT EXECUTE ON FUNCTION aid.freeze_orphan_deletion TO aid_operator;
