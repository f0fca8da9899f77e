-- Open jobs, oldest first, or with p_all any jobs, newest first. A NULL filter matches everything.
CREATE OR REPLACE FUNCTION aid.list_jobs(
  p_all boolean, p_statuses text[], p_kind text, p_workspace_id uuid, p_most integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT aid.describe_job(candidate)
  FROM (SELECT candidate
        FROM ((SELECT open FROM aid.background_job AS open
               WHERE NOT p_all AND is_open ORDER BY job_id)
              UNION ALL
              (SELECT any_job FROM aid.background_job AS any_job
               WHERE p_all ORDER BY job_id DESC)) AS ordered (candidate)
        WHERE (p_statuses = '{}' OR (candidate).status = ANY (p_statuses))
          AND coalesce((candidate).kind = p_kind, true)
          AND coalesce((candidate).workspace_id = p_workspace_id, true)
        LIMIT p_most) AS listed;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_jobs TO aid_reporter;
