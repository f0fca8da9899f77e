-- Every call of a command starts here, before it holds a lock. A migration locks the ledger first,
-- so it can then take tables in any order without a deadlock. Always true.
CREATE OR REPLACE FUNCTION aid.await_migration() RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  LOCK aid.schema_migration IN ACCESS SHARE MODE;
  RETURN true;
END
$$;

GRANT EXECUTE ON FUNCTION aid.await_migration TO aid_api, aid_dispatcher, aid_worker, aid_reporter;
