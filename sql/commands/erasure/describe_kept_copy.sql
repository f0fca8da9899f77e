CREATE OR REPLACE FUNCTION aid.describe_kept_copy(p_blob aid.blob) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN json_build_object(
    'workspace_id', p_blob.workspace_id,
    'version_id', p_blob.kept_version_id,
    'reason', p_blob.kept_reason,
    'until', aid.rfc3339(p_blob.kept_until),
    'next_attempt_at', aid.rfc3339(p_blob.erase_again_at));
END
$$;
