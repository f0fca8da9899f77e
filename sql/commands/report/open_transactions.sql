-- The transactions that others have open in this database. PostgreSQL shows when one began only to
-- a role that can also read its statements, so the caller times them by their ids.
CREATE OR REPLACE FUNCTION aid.open_transactions()
RETURNS TABLE (pid integer, transaction_id text)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  SELECT pid, pid || ' ' || virtualxid
  FROM pg_locks
  JOIN pg_stat_activity USING (pid)
  WHERE virtualxid = virtualtransaction
    AND datname = current_database()
    -- Autovacuum has no user, and holds nothing back.
    AND usesysid IS NOT NULL
    AND pid <> pg_backend_pid();
END
$$;

GRANT EXECUTE ON FUNCTION aid.open_transactions TO aid_reporter;
