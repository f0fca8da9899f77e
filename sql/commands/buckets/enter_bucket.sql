-- Locks a guarded bucket, and confines the transaction to its workspace. A row of NULLs if it is not
-- guarded.
CREATE OR REPLACE FUNCTION aid.enter_bucket(p_bucket_id uuid) RETURNS aid.bucket
LANGUAGE plpgsql AS $$
DECLARE
  entered aid.bucket;
BEGIN
  PERFORM aid.enter_background();

  SELECT * INTO entered
  FROM aid.bucket
  WHERE bucket_id = p_bucket_id AND removed_at IS NULL
  FOR NO KEY UPDATE;

  PERFORM aid.enter_workspace(entered.workspace_id);
  RETURN entered;
END
$$;
