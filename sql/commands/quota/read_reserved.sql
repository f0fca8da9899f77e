-- The room that a workspace's unfinished uploads will take. The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.read_reserved(p_workspace_id uuid)
RETURNS TABLE (bytes bigint, files bigint)
LANGUAGE plpgsql AS $$
DECLARE
  moment timestamptz := now();
BEGIN
  RETURN QUERY
  SELECT coalesce(sum(size), 0)::bigint, count(*)
  FROM aid.resumable_upload
  WHERE workspace_id = p_workspace_id AND outcome IS NULL AND expires_at > moment;
END
$$;
