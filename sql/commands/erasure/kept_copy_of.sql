-- What a worker's result says of a blob that it has deleted: "kept_reason" and "kept_until_ms" if the
-- store keeps a copy.
CREATE OR REPLACE FUNCTION aid.kept_copy_of(p_result jsonb)
RETURNS TABLE (reason text, until timestamptz, retry_at timestamptz)
LANGUAGE plpgsql STABLE AS $$
BEGIN
  reason := p_result ->> 'kept_reason';
  until := to_timestamp((p_result ->> 'kept_until_ms')::bigint / 1000.0);
  retry_at := CASE WHEN reason IS NOT NULL THEN
                coalesce(until + interval '1 minute', now() + interval '1 day')
              END;
  RETURN NEXT;
END
$$;
