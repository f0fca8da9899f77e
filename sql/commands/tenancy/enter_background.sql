-- Sets the background key for the rest of the transaction. Without the marker role a command
-- would see no rows and take that for "no such job", so that is an error.
CREATE OR REPLACE FUNCTION aid.enter_background() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('app.background_service', 'true', true);
  IF NOT aid.crosses_workspaces() THEN
    RAISE insufficient_privilege USING MESSAGE = 'this login is not a member of aid_background';
  END IF;
END
$$;
