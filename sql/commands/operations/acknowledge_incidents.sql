-- Closes up to p_most open incidents: of the jobs and subjects in p_ids, or any if that is NULL.
-- Verdicts stay as they are.
CREATE OR REPLACE FUNCTION aid.acknowledge_incidents(p_ids uuid[], p_most integer)
RETURNS TABLE (job_id uuid, version_id uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  chosen uuid[];
BEGIN
  PERFORM aid.enter_background();

  chosen := ARRAY(
    SELECT job_id
    FROM aid.background_job
    WHERE is_open AND status = 'needs_attention'
      AND (p_ids IS NULL OR ARRAY[job_id, coalesce(version_id, subject_id)] && p_ids)
    ORDER BY job_id
    LIMIT p_most
    FOR NO KEY UPDATE);

  RETURN QUERY
  UPDATE aid.background_job
  SET incident_closed_at = now()
  WHERE job_id = ANY (chosen)
  RETURNING job_id, version_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.acknowledge_incidents TO aid_operator;
