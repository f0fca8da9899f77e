-- Waits for the commands that are under way, and makes the next ones wait. See await_migration.
LOCK aid.schema_migration IN ACCESS EXCLUSIVE MODE;
