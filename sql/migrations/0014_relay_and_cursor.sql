CREATE FUNCTION aid.queue_of(kind text, event_type text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE event_type
         WHEN 'background_job.needs_attention' THEN 'aid-poison'
         ELSE 'aid-' || kind
       END;

-- It gains a parameter.
DROP FUNCTION IF EXISTS aid.receive_messages(text, integer, interval);
