-- Hidden messages count too.
CREATE OR REPLACE FUNCTION aid.count_messages(p_queue_name text)
RETURNS TABLE (depth bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY SELECT count(*) FROM aid.queue_message WHERE queue_name = p_queue_name;
END
$$;

GRANT EXECUTE ON FUNCTION aid.count_messages TO aid_reporter;
