-- While a kind is paused none of its jobs starts. No row means that there is no such kind.
CREATE OR REPLACE FUNCTION aid.pause_kind(p_kind text, p_paused boolean)
RETURNS TABLE (paused_at text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  UPDATE aid.job_kind
  SET paused_at = CASE WHEN p_paused THEN coalesce(paused_at, now()) END,
      resumed_at = CASE WHEN paused_at IS NULL OR p_paused THEN resumed_at ELSE now() END
  WHERE kind = p_kind
  RETURNING aid.rfc3339(paused_at);
END
$$;

GRANT EXECUTE ON FUNCTION aid.pause_kind TO aid_operator;
