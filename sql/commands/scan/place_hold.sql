-- Closes the gate on every version that this version's blob has so far, for the threat or the
-- reason in p_result. The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.place_hold(p_version_id uuid, p_result jsonb, p_correlation_id text)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  withdrawn uuid[];
  named_by_hold uuid;
BEGIN
  WITH sibling AS MATERIALIZED (
    SELECT other.*
    FROM aid.document_version AS version,
         LATERAL (SELECT *
                  FROM aid.version_with_hold
                  WHERE document_id = version.document_id
                    AND workspace_id = version.workspace_id
                    AND version_number = version.version_number
                  ORDER BY rescan_number) AS other
    WHERE version.version_id = p_version_id
  ),
  held AS (
    INSERT INTO aid.hold
      (blob_id, workspace_id, last_rescan_number, version_id, engine, signatures, threat, reason)
    SELECT blob_id, workspace_id, rescan_number, version_id,
           left(p_result ->> 'engine', 64),
           left(p_result ->> 'signatures', 200),
           left(p_result ->> 'threat', 200),
           left(p_result ->> 'reason', 64)
    FROM sibling
    ORDER BY rescan_number DESC
    LIMIT 1
    ON CONFLICT DO NOTHING
    RETURNING version_id
  )
  -- Also for a version without a verdict: it may be turning clean at this moment.
  SELECT array_agg(version_id ORDER BY rescan_number), (SELECT version_id FROM held)
  INTO withdrawn, named_by_hold
  FROM sibling
  WHERE security_status IN ('pending', 'scanning', 'clean') AND held_at IS NULL;

  IF named_by_hold IS NOT NULL THEN
    PERFORM aid.record_deciding_part(named_by_hold, true, p_result);
  END IF;

  PERFORM aid.publish_facts(aid.current_workspace(), ARRAY[version_id],
                            '{document_version.withdrawn}', ARRAY[p_correlation_id])
  FROM unnest(withdrawn) AS version_id;
END
$$;
