-- The after_claim hook of scans. A claim can also end a job, when its last attempt has crashed.
CREATE OR REPLACE FUNCTION aid.start_scans(p_outcomes aid.job_outcome[]) RETURNS jsonb[]
LANGUAGE plpgsql AS $$
DECLARE
  share record;
BEGIN
  FOR share IN
    SELECT workspace_id,
           array_agg(version_id) AS version_ids,
           bool_or(outcome = 'exhausted') AS has_exhausted
    FROM unnest(p_outcomes)
    WHERE outcome IN ('granted', 'granted_again', 'exhausted')
    GROUP BY workspace_id
  LOOP
    -- The workspace of the job row, never of the message. Policies hide every other one.
    PERFORM aid.enter_workspace(share.workspace_id);

    UPDATE aid.document_version
    SET security_status = 'scanning'
    WHERE version_id = ANY (share.version_ids) AND security_status = 'pending';

    IF share.has_exhausted THEN
      PERFORM aid.record_verdicts(share.workspace_id, p_outcomes, '{}');
    END IF;
  END LOOP;

  RETURN aid.describe_scan_subjects(p_outcomes, p_with_policy => true);
END
$$;
