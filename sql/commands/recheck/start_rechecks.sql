-- The after_claim hook of rechecks.
CREATE OR REPLACE FUNCTION aid.start_rechecks(p_outcomes aid.job_outcome[]) RETURNS jsonb[]
LANGUAGE plpgsql AS $$
BEGIN
  -- A type that has been denied since must still reach the scanner.
  RETURN aid.describe_scan_subjects(p_outcomes, p_with_policy => false);
END
$$;
