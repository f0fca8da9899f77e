-- Those of some workspaces that may send one wake-up although the window is full: they have none
-- waiting. Only a few workspaces get in like this, so that the queue stays short.
CREATE OR REPLACE FUNCTION aid.pass_the_window(p_policy aid.job_kind, p_workspace_ids uuid[])
RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  most_workspaces CONSTANT integer := 16;
  quiet uuid[] := ARRAY(
    SELECT workspace_id
    FROM unnest(p_workspace_ids) AS workspace_id
    WHERE aid.waiting_since(p_policy.kind, workspace_id, 1) IS NULL
    LIMIT most_workspaces);
  waiting integer;
BEGIN
  IF quiet = '{}' THEN
    RETURN quiet;
  END IF;

  SELECT count(DISTINCT workspace_id) INTO waiting
  FROM aid.background_job
  WHERE job_id = ANY (ARRAY(SELECT job_id
                            FROM aid.domain_event_outbox
                            WHERE status = 'dispatched' AND kind = p_policy.kind
                            ORDER BY dispatched_at DESC
                            LIMIT 2 * greatest(p_policy.largest_window, most_workspaces)))
    AND status = 'queued' AND attempts = 0 AND NOT was_deferred;
  RETURN quiet[:most_workspaces - waiting];
END
$$;
