-- A page of a webhook's deliveries, newest first, with one of the job statuses p_statuses.
CREATE OR REPLACE FUNCTION aid.list_deliveries(
  p_workspace_id uuid, p_webhook_id uuid, p_statuses text[], p_before uuid, p_limit integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  below uuid := coalesce(p_before, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  RETURN QUERY
  SELECT aid.describe_delivery(job)
  FROM aid.background_job AS job
  WHERE lane_id = p_webhook_id AND job_id < below AND kind = 'webhook'
    AND coalesce(status = ANY (p_statuses), true)
  ORDER BY job_id DESC
  LIMIT p_limit;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_deliveries TO aid_api;
