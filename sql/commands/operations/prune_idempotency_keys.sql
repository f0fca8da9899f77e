-- As prune_jobs, for idempotency keys. It always takes the oldest, so p_last only comes back.
CREATE OR REPLACE FUNCTION aid.prune_idempotency_keys(
  p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  DELETE FROM aid.idempotency_key
  WHERE ctid = ANY (ARRAY(
    SELECT ctid
    FROM aid.idempotency_key
    WHERE created_at < now() - p_retention
    ORDER BY created_at
    LIMIT p_most
    FOR UPDATE SKIP LOCKED));
  GET DIAGNOSTICS pruned = ROW_COUNT;

  next_last := CASE WHEN pruned = p_most THEN p_last END;
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_idempotency_keys TO aid_maintenance;
