-- Records what workers have learned of their blobs in attempts that have just ended. An attempt that
-- failed with p_damage_error met other bytes than the uploaded ones. One that succeeded read the
-- right ones, if its place in p_were_hashed says that it compared the digest.
CREATE OR REPLACE FUNCTION aid.record_blob_checks(
  p_outcomes aid.job_outcome[], p_damage_error text, p_were_hashed boolean[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  checked record;
BEGIN
  FOR checked IN
    SELECT workspace_id, version_id, outcome = 'succeeded' AS is_intact
    FROM unnest(p_outcomes)
    WHERE outcome = 'succeeded' AND p_were_hashed[place]
       OR outcome IN ('retry', 'exhausted') AND error = p_damage_error
    ORDER BY workspace_id, version_id
  LOOP
    PERFORM aid.enter_workspace(checked.workspace_id);

    -- A worker names no generation, so the next download hashes the blob itself.
    UPDATE aid.blob
    SET generation = '', damaged_at = CASE WHEN NOT checked.is_intact THEN now() END
    WHERE blob_id = (SELECT blob_id FROM aid.document_version WHERE version_id = checked.version_id)
      AND (damaged_at IS NOT NULL) = checked.is_intact;
  END LOOP;
END
$$;
