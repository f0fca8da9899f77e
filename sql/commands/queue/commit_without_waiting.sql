-- For a command that a crash may undo, such as one that only moves wake-ups within this database,
-- which are then sent or delivered again. The log is written in order, so no durable commit can outlive it.
CREATE OR REPLACE FUNCTION aid.commit_without_waiting() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  SET LOCAL synchronous_commit = off;
END
$$;
