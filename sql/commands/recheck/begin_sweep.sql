-- Starts a sweep, unless one with the same request was left unfinished: then that goes on, and
-- will also take the versions that have come since.
CREATE OR REPLACE FUNCTION aid.begin_sweep(
  p_request text, p_version_id uuid, p_workspace_id uuid, p_from timestamptz, p_until timestamptz)
RETURNS TABLE (sweep_id uuid, queued bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  INSERT INTO aid.recheck_sweep
    (request, only_version_id, only_workspace_id, created_from, created_until)
  VALUES (p_request, p_version_id, p_workspace_id, coalesce(p_from, 'epoch'), p_until)
  ON CONFLICT (request) WHERE finished_at IS NULL DO UPDATE SET extended_until = p_until
  RETURNING sweep_id, queued;
END
$$;

GRANT EXECUTE ON FUNCTION aid.begin_sweep TO aid_operator;
