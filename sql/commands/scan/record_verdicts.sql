-- Writes the verdict, and its fact, for each scan job of one workspace that has just ended.
-- An exhausted job fails its version closed.
CREATE OR REPLACE FUNCTION aid.record_verdicts(
  p_workspace_id uuid, p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  -- The errors that say that the file took too long. Any other failure is only "failed".
  timeouts CONSTANT text[] := '{attempt_timeout,inspection_timeout,scanner_timeout}';
  ended uuid[];
  verdicts jsonb[];
  correlation_ids text[];
  judged_ids uuid[];
  fact_types text[];
  judged_correlation_ids text[];
  blocked_ids uuid[];
  detailed_ids uuid[];
  rehashed_blobs uuid[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  SELECT array_agg(version_id),
         array_agg(CASE outcome
                     WHEN 'succeeded' THEN p_results[place]
                     ELSE jsonb_build_object(
                       'status', CASE WHEN error = ANY (timeouts) THEN 'timed_out' ELSE 'failed' END,
                       'reason', coalesce(error, 'attempts_exhausted'))
                   END),
         array_agg(correlation_id)
  INTO ended, verdicts, correlation_ids
  FROM unnest(p_outcomes)
  WHERE workspace_id = p_workspace_id AND outcome IN ('succeeded', 'exhausted');

  WITH judged AS (
    UPDATE aid.document_version AS version
    SET (security_status, reason, scanned_sha256, media_type,
         scan_engine, scan_signatures, scan_threat, finding_kinds, was_unlocked) = (
          SELECT verdict ->> 'status',
                 left(verdict ->> 'reason', 64),
                 decode(verdict ->> 'sha256', 'hex'),
                 left(verdict ->> 'media_type', 255),
                 left(verdict ->> 'engine', 64),
                 left(verdict ->> 'signatures', 200),
                 left(verdict ->> 'threat', 200),
                 aid.finding_kinds_of(verdict),
                 verdict @> '{"was_unlocked": true}'
          FROM (SELECT verdicts[array_position(ended, version.version_id)]) AS own (verdict)),
        scan_finished_at = clock_timestamp()
    WHERE version_id = ANY (ended) AND security_status = 'scanning'
    RETURNING version_id, security_status, blob_id, rescan_number, finding_kinds
  )
  -- From the stored status, so that a fact cannot disagree with its version.
  SELECT array_agg(version_id), array_agg('document_version.' || security_status),
         array_agg(correlation_ids[array_position(ended, version_id)]),
         array_agg(version_id) FILTER (WHERE security_status IN ('malicious', 'unscannable')),
         array_agg(version_id)
           FILTER (WHERE security_status IN ('malicious', 'unscannable') OR finding_kinds <> '{}'),
         array_agg(blob_id) FILTER (WHERE security_status = 'clean' AND rescan_number > 0)
  INTO judged_ids, fact_types, judged_correlation_ids, blocked_ids, detailed_ids, rehashed_blobs
  FROM judged;

  PERFORM aid.record_deciding_part(version_id, false, verdicts[array_position(ended, version_id)])
  FROM unnest(blocked_ids) AS version_id;

  IF detailed_ids IS NOT NULL THEN
    PERFORM aid.record_scan_detail(version_id, verdicts[array_position(ended, version_id)])
    FROM unnest(detailed_ids) AS version_id;
  END IF;

  DELETE FROM aid.sealed_password WHERE version_id = ANY (ended);

  -- A clean rescan has read the uploaded bytes, so any damage has been repaired.
  IF rehashed_blobs IS NOT NULL THEN
    UPDATE aid.blob
    SET damaged_at = NULL
    WHERE blob_id = ANY (rehashed_blobs) AND damaged_at IS NOT NULL;
  END IF;

  PERFORM aid.publish_facts(p_workspace_id, judged_ids, fact_types, judged_correlation_ids);

  PERFORM aid.place_hold(version_id, verdict, correlation_id)
  FROM unnest(ended, verdicts, correlation_ids) AS scan (version_id, verdict, correlation_id)
  WHERE CASE WHEN verdict ->> 'status' = 'malicious' THEN
          (SELECT rescan_number > 0 FROM aid.document_version WHERE version_id = scan.version_id)
        END;
END
$$;
