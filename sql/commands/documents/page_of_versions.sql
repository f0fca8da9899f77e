-- The next versions of all workspaces below p_last, newest first, for a walk that filters them
-- itself. So each call is short, however few match. The caller has entered the background.
CREATE OR REPLACE FUNCTION aid.page_of_versions(
  p_last uuid, p_created_from timestamptz, p_only_version_id uuid)
RETURNS SETOF aid.version_with_hold
LANGUAGE plpgsql AS $$
DECLARE
  -- An id starts with the API's time at the start of the upload, so it may be older than its row.
  lowest uuid := coalesce(p_only_version_id, aid.first_id_at(p_created_from - interval '1 day'));
  highest uuid := coalesce(p_only_version_id, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
  below uuid := coalesce(p_last, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
BEGIN
  RETURN QUERY
  SELECT *
  FROM aid.version_with_hold
  WHERE version_id BETWEEN lowest AND highest AND version_id < below
  ORDER BY version_id DESC
  LIMIT 1000;
END
$$;
