-- The after_finish hook of rechecks. It takes the results that finish_scans takes. A threat places a
-- hold, and so does "unscannable", unless the result has "by_setting": a lowered limit must not
-- withdraw what was read in full. That is not known of a verdict from before scans reported their
-- parts, so for one of those only the type policy is an excuse. Other bytes than the uploaded ones
-- mark the blob as damaged. A version that has no findings yet gets them.
CREATE OR REPLACE FUNCTION aid.finish_rechecks(p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  caught record;
BEGIN
  PERFORM aid.record_blob_checks(
    p_outcomes, 'digest_mismatch',
    ARRAY(SELECT result ->> 'sha256' IS NOT NULL FROM unnest(p_results) AS result));

  FOR caught IN
    SELECT workspace_id, version_id, correlation_id, result
    FROM unnest(p_outcomes), LATERAL (SELECT p_results[place]) AS own (result)
    WHERE outcome = 'succeeded'
    ORDER BY version_id
  LOOP
    PERFORM aid.enter_workspace(caught.workspace_id);

    UPDATE aid.document_version
    SET finding_kinds = aid.finding_kinds_of(caught.result)
    WHERE version_id = caught.version_id AND security_status = 'clean' AND finding_kinds IS NULL;
    IF FOUND AND aid.finding_kinds_of(caught.result) <> '{}' THEN
      PERFORM aid.record_scan_detail(caught.version_id, caught.result);
    END IF;

    CONTINUE WHEN caught.result ->> 'status' = 'clean';
    -- Its first scan had the password, or has it now.
    CONTINUE WHEN caught.result @> '{"status": "unscannable", "reason": "encrypted"}'
      AND (SELECT was_unlocked OR EXISTS (SELECT FROM aid.sealed_password WHERE version_id = caught.version_id)
           FROM aid.document_version
           WHERE version_id = caught.version_id);
    CONTINUE WHEN caught.result @> '{"status": "unscannable", "by_setting": true}'
      AND (caught.result ->> 'reason' = 'type_not_allowed'
           OR (SELECT scan_finished_at FROM aid.document_version WHERE version_id = caught.version_id)
              > (SELECT applied_at
                 FROM aid.schema_migration
                 WHERE name = '0016_damage_and_deciding_parts.sql'));
    PERFORM aid.place_hold(caught.version_id, caught.result, caught.correlation_id);
  END LOOP;
END
$$;
