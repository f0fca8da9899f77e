-- Those of some workspaces that may send one wake-up although the window is full: they have none
-- waiting. No more workspaces get in like this than the smallest window has places.
CREATE OR REPLACE FUNCTION aid.pass_the_window(p_policy aid.job_kind, p_workspace_ids uuid[])
RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  quiet uuid[] := ARRAY(
    SELECT workspace_id
    FROM unnest(p_workspace_ids) AS workspace_id
    WHERE aid.waiting_since(p_policy.kind, workspace_id, 1) IS NULL
    LIMIT p_policy.smallest_window);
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
                            LIMIT 2 * p_policy.largest_window))
    AND status = 'queued' AND attempts = 0 AND NOT was_deferred;
  RETURN quiet[:p_policy.smallest_window - waiting];
END
$$;
