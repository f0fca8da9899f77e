-- Hides up to p_most visible messages and returns them, oldest first, each with a new receipt.
CREATE OR REPLACE FUNCTION aid.receive_messages(
  p_queue_name text, p_most integer, p_visibility interval)
RETURNS TABLE (message_id bigint, receipt uuid, body text, dequeue_count integer)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  moment timestamptz := clock_timestamp();
  taken bigint[];
BEGIN
  PERFORM aid.enter_queue(p_queue_name, 'consume');

  -- A statement of its own: as a subquery of the UPDATE it could run more than once.
  taken := ARRAY(
    SELECT message_id
    FROM aid.queue_message
    WHERE queue_name = p_queue_name AND visible_at <= moment
    ORDER BY visible_at, message_id
    LIMIT p_most
    FOR NO KEY UPDATE SKIP LOCKED);

  RETURN QUERY
  WITH hidden AS (
    UPDATE aid.queue_message
    SET visible_at = moment + p_visibility,
        receipt = gen_random_uuid(),
        dequeue_count = dequeue_count + 1
    WHERE message_id = ANY (taken)
    RETURNING *
  )
  SELECT message_id, receipt, body, dequeue_count
  FROM hidden
  ORDER BY array_position(taken, message_id);
END
$$;

GRANT EXECUTE ON FUNCTION aid.receive_messages TO aid_worker, aid_operator;
