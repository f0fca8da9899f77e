-- Every call of a command starts here, before it holds a lock. Always true.
CREATE OR REPLACE FUNCTION aid.begin_command() RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  -- A migration locks the ledger first, and can then take tables in any order without a deadlock.
  LOCK aid.schema_migration IN ACCESS SHARE MODE;

  -- A commit that a crash undid could lose an upload, refund an attempt or open the gate again.
  IF current_setting('synchronous_commit') = 'off' THEN
    SET LOCAL synchronous_commit = on;
  END IF;
  RETURN true;
END
$$;

GRANT EXECUTE ON FUNCTION aid.begin_command
  TO aid_api, aid_admin, aid_dispatcher, aid_worker, aid_reporter;
