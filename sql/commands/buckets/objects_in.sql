-- Reads the worker's list of object versions.
CREATE OR REPLACE FUNCTION aid.objects_in(p_objects jsonb)
RETURNS TABLE (
  key bytea, version text, etag text, identity bytea, size bigint, written_at timestamptz)
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY
  SELECT decode(sent.key_hex, 'hex'), sent.version, sent.etag,
         sha256(convert_to(sent.key_hex || ' ' || coalesce(sent.version, sent.etag), 'UTF8')),
         sent.size, to_timestamp(sent.written_at_ms / 1000.0)
  FROM jsonb_to_recordset(p_objects)
       AS sent (key_hex text, version text, etag text, size bigint, written_at_ms bigint);
END
$$;
