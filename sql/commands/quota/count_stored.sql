-- The files that a workspace has not deleted. A rescan shares its blob, and so takes no room.
CREATE OR REPLACE FUNCTION aid.count_stored(p_workspace_id uuid)
RETURNS TABLE (bytes bigint, files bigint)
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY
  SELECT coalesce(sum(size), 0)::bigint, count(*)
  FROM aid.blob
  WHERE workspace_id = p_workspace_id AND deleted_at IS NULL AND NOT is_condemned;
END
$$;
