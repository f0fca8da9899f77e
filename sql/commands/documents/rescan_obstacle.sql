-- Why a version cannot be rescanned, or NULL. Only a blob's newest version can, and only if it has
-- a verdict that closes its gate, or a hold. No scan repairs a damaged blob.
CREATE OR REPLACE FUNCTION aid.rescan_obstacle(p_version aid.version_with_hold) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN CASE
           WHEN p_version.version_id IS NULL OR p_version.is_deleted    THEN 'not_found'
           WHEN p_version.superseded_by IS NOT NULL                     THEN 'superseded'
           WHEN p_version.security_status IN ('pending', 'scanning')    THEN 'unfinished'
           WHEN p_version.security_status = 'clean'
            AND p_version.held_at IS NULL                               THEN 'released'
         END;
END
$$;
