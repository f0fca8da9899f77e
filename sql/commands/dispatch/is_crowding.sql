-- Whether a workspace has a whole window of its own waiting in the queue. Workers let other
-- workspaces' jobs overtake those, which makes room in the kind's window, and the flood must not
-- seep in through that. In case the wake-ups were lost, this ends after a while.
CREATE OR REPLACE FUNCTION aid.is_crowding(
  p_policy aid.job_kind, p_workspace_id uuid, p_moment timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN aid.waiting_since(p_policy.kind, p_workspace_id, p_policy.largest_window) IS NOT NULL
     AND coalesce(aid.waiting_since(p_policy.kind, p_workspace_id, 1), '-infinity')
           > p_moment - greatest(p_policy.window_patience, interval '1 minute');
END
$$;
