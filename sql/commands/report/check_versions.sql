-- Those of the next page of versions after p_last whose state disagrees with their scan job's.
-- A last row without an age says where to go on.
CREATE OR REPLACE FUNCTION aid.check_versions(p_last uuid, p_most integer)
RETURNS TABLE (version_id uuid, age_ms bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  WITH page AS MATERIALIZED (
    SELECT version_id, blob_id, security_status, created_at
    FROM aid.document_version
    WHERE version_id > p_last
    ORDER BY version_id
    LIMIT p_most
  )
  SELECT version_id, aid.milliseconds(now() - created_at)
  FROM page
  WHERE NOT aid.states_agree(
    (SELECT status FROM aid.background_job WHERE version_id = page.version_id AND kind = 'scan'),
    security_status)
    -- Erasure ends a scan without a verdict.
    AND (SELECT deleted_at IS NULL FROM aid.blob WHERE blob_id = page.blob_id)
  UNION ALL
  (SELECT version_id, NULL FROM page ORDER BY version_id DESC LIMIT 1);
END
$$;

GRANT EXECUTE ON FUNCTION aid.check_versions TO aid_reporter;
