-- Whether the backend $1 is doing anything but wait for its client. A pooler makes up the ids that
-- it hands out, so for an unknown one any other backend of this login counts.
SELECT coalesce(bool_or(is_busy) FILTER (WHERE pid = $1::integer), bool_or(is_busy), false)
         AS is_at_work
FROM (SELECT pid, wait_event_type IS DISTINCT FROM 'Client' AS is_busy
      FROM pg_stat_activity
      WHERE usename = session_user AND pid <> pg_backend_pid()) AS backend;
