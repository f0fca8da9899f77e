-- Those of the next page of versions below p_last that match, and why each cannot be rescanned, if
-- so. A last row without a version says where to go on. A NULL filter matches everything.
-- The status of a clean version under a hold is "withdrawn", and its reason and threat are the hold's.
CREATE OR REPLACE FUNCTION aid.find_rescans(
  p_last uuid, p_version_id uuid, p_workspace_id uuid, p_from timestamptz, p_until timestamptz,
  p_statuses text[], p_reason text, p_threat_pattern text)
RETURNS TABLE (
  version_id uuid, workspace_id uuid, status text, reason text, threat text, obstacle text,
  next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  page aid.version_with_hold[];
  documents uuid[];
  page_end uuid;
BEGIN
  PERFORM aid.enter_workspace_or_all(p_workspace_id);

  IF p_workspace_id IS NULL OR p_version_id IS NOT NULL THEN
    page := ARRAY(SELECT aid.page_of_versions(p_last, p_from, p_version_id));
    page_end := (page[cardinality(page)]).version_id;
  ELSE
    -- Only its documents lead to a workspace's versions without a walk over everybody's.
    documents := ARRAY(
      SELECT document_id
      FROM aid.document
      WHERE workspace_id = p_workspace_id
        AND document_id < coalesce(p_last, 'ffffffff-ffff-ffff-ffff-ffffffffffff')
      ORDER BY document_id DESC
      LIMIT 1000);
    page := ARRAY(
      SELECT version
      FROM aid.version_with_hold AS version
      WHERE document_id = ANY (documents)
      ORDER BY version_id DESC);
    page_end := documents[cardinality(documents)];
  END IF;

  RETURN QUERY
  SELECT version_id, workspace_id, shown.status, shown.reason, shown.threat,
         aid.rescan_obstacle(version), NULL::uuid
  FROM unnest(page) AS version,
       LATERAL (SELECT CASE
                         WHEN security_status = 'clean' AND held_at IS NOT NULL THEN 'withdrawn'
                         ELSE security_status
                       END,
                       coalesce(version.reason, hold_reason),
                       coalesce(scan_threat, hold_threat)) AS shown (status, reason, threat)
  WHERE (p_from IS NULL OR created_at >= p_from)
    AND created_at < p_until
    AND (p_statuses = '{}' OR shown.status = ANY (p_statuses))
    AND (p_reason IS NULL OR shown.reason = p_reason)
    -- ClamAV adds the suffix to the names in custom signatures.
    AND (p_threat_pattern IS NULL
         OR shown.threat ILIKE ANY (ARRAY[p_threat_pattern, p_threat_pattern || '.UNOFFICIAL']))
    AND (p_version_id IS NOT NULL OR aid.rescan_obstacle(version) IS NULL);

  IF page_end IS NOT NULL THEN
    next_last := page_end;
    RETURN NEXT;
  END IF;
END
$$;

GRANT EXECUTE ON FUNCTION aid.find_rescans TO aid_operator, aid_admin;
