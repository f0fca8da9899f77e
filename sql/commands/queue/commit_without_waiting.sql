-- For a command that only moves wake-ups within this database. If a crash undoes it, a wake-up is
-- sent or delivered again. The log is written in order, so no durable commit can outlive it.
CREATE OR REPLACE FUNCTION aid.commit_without_waiting() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  SET LOCAL synchronous_commit = off;
END
$$;
