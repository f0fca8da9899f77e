-- Claims scan jobs: one row for each wake-up, in order. See claim_jobs for the outcomes.
CREATE OR REPLACE FUNCTION aid.claim_scans(
  p_job_ids uuid[], p_workspace_ids uuid[], p_event_ids uuid[], p_event_types text[],
  p_tokens uuid[], p_lease interval, p_alone boolean)
RETURNS TABLE (
  outcome text, attempt integer, wait_ms bigint, error text, correlation_id text, subject jsonb)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  outcomes aid.job_outcome[] := aid.claim_jobs(
    'scan', p_job_ids, p_workspace_ids, p_event_ids, p_event_types, p_tokens, p_lease, p_alone);
  share record;
BEGIN
  FOR share IN
    SELECT workspace_id,
           array_agg(version_id) AS version_ids,
           bool_or(outcome = 'exhausted') AS has_exhausted
    FROM unnest(outcomes)
    WHERE outcome IN ('granted', 'granted_again', 'exhausted')
    GROUP BY workspace_id
  LOOP
    -- The workspace of the job row, never of the message. Policies hide every other one.
    PERFORM aid.enter_workspace(share.workspace_id);

    UPDATE aid.document_version
    SET security_status = 'scanning'
    WHERE version_id = ANY (share.version_ids) AND security_status = 'pending';

    IF share.has_exhausted THEN
      PERFORM aid.record_verdicts(share.workspace_id, outcomes, '{}');
    END IF;
  END LOOP;

  RETURN QUERY SELECT * FROM aid.describe_scan_claims(outcomes, p_with_policy => true);
END
$$;

GRANT EXECUTE ON FUNCTION aid.claim_scans TO aid_scan_worker;
