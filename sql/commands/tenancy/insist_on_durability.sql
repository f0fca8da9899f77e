-- Makes this transaction's commit wait for the disk, whatever the server's default is.
CREATE OR REPLACE FUNCTION aid.insist_on_durability() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('synchronous_commit') = 'off' THEN
    SET LOCAL synchronous_commit = on;
  END IF;
END
$$;
