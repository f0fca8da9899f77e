-- One that is unfinished and has no job under way has failed: its last job used up its attempts.
CREATE OR REPLACE FUNCTION aid.read_bulk_deletion(p_workspace_id uuid, p_deletion_id uuid)
RETURNS TABLE (item json)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT json_build_object(
           'deletion_id', deletion_id,
           'status', CASE
                       WHEN status = 'done' OR EXISTS (
                         SELECT
                         FROM aid.background_job AS job
                         WHERE subject_id = p_deletion_id AND job.status IN ('queued', 'running'))
                         THEN status
                       ELSE 'failed'
                     END,
           'total', CASE WHEN status <> 'counting' THEN greatest(total, deleted + held) END,
           'deleted', deleted,
           'held', held,
           'created_at', aid.rfc3339(created_at),
           'finished_at', aid.rfc3339(finished_at))
  FROM aid.bulk_deletion
  WHERE deletion_id = p_deletion_id;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_bulk_deletion TO aid_api;
