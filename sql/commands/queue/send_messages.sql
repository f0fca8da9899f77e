CREATE OR REPLACE FUNCTION aid.send_messages(p_queue_name text, p_bodies text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_queue(p_queue_name, 'send');

  INSERT INTO aid.queue_message (queue_name, body)
  SELECT p_queue_name, unnest(p_bodies);
END
$$;

GRANT EXECUTE ON FUNCTION aid.send_messages TO aid_dispatcher, aid_worker;
