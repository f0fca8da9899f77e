-- When one of a workspace's wake-ups was sent, if no worker has seen its job yet. Place 1 is the
-- one that was sent last.
CREATE OR REPLACE FUNCTION aid.waiting_since(p_kind text, p_workspace_id uuid, p_place integer)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT sent.dispatched_at
          FROM (SELECT job_id, dispatched_at
                FROM aid.domain_event_outbox
                WHERE status = 'dispatched' AND workspace_id = p_workspace_id AND kind = p_kind
                ORDER BY dispatched_at DESC
                OFFSET p_place - 1
                LIMIT 1) AS sent
          WHERE (SELECT status = 'queued' AND attempts = 0 AND NOT was_deferred
                 FROM aid.background_job
                 WHERE job_id = sent.job_id));
END
$$;
