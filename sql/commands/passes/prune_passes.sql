-- As prune_idempotency_keys, for tickets and links that expired p_retention ago. A ticket stays
-- for as long as a resumable upload is behind it.
CREATE OR REPLACE FUNCTION aid.prune_passes(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  cutoff timestamptz := now() - p_retention;
BEGIN
  PERFORM aid.enter_background();

  DELETE FROM aid.pass
  WHERE token_sha256 = ANY (ARRAY(
    SELECT token_sha256
    FROM aid.pass
    WHERE expires_at < cutoff
      AND (SELECT true FROM aid.resumable_upload WHERE ticket_sha256 = token_sha256 LIMIT 1) IS NULL
    ORDER BY expires_at
    LIMIT p_most
    FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS pruned = ROW_COUNT;

  next_last := CASE WHEN pruned = p_most THEN p_last END;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_passes TO aid_maintenance;
