-- Waits for the commands that are under way, and makes the next ones wait. See begin_command.
LOCK aid.schema_migration IN ACCESS EXCLUSIVE MODE;
