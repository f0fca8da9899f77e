CREATE OR REPLACE FUNCTION aid.describe_object(p_object aid.bucket_object) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN jsonb_build_object(
    'object_id', p_object.subject_id,
    'workspace_id', p_object.workspace_id,
    'bucket_id', p_object.bucket_id,
    'url', (SELECT url FROM aid.bucket WHERE bucket_id = p_object.bucket_id),
    'key_hex', encode(p_object.key, 'hex'),
    'version', p_object.version,
    'etag', p_object.etag,
    'size', p_object.size,
    'security_status', p_object.security_status,
    'scan', p_object.scan,
    'scanned_at', aid.rfc3339(p_object.scanned_at));
END
$$;
