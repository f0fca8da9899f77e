-- Hides up to p_most visible messages and returns them, oldest first, each with a new receipt.
-- With p_lookback it passes over those that have been visible for longer: see QueueCursor.
CREATE OR REPLACE FUNCTION aid.receive_messages(
  p_queue_name text, p_most integer, p_visibility interval, p_lookback interval DEFAULT NULL)
RETURNS TABLE (message_id bigint, receipt uuid, body text, dequeue_count integer, waited_ms bigint)
LANGUAGE plpgsql SECURITY DEFINER AS $$
#variable_conflict use_column
DECLARE
  moment timestamptz := clock_timestamp();
  taken bigint[];
  visible_since timestamptz[];
BEGIN
  PERFORM aid.enter_queue(p_queue_name, 'consume'), aid.commit_without_waiting();

  -- A statement of its own: as a subquery of the UPDATE it could run more than once.
  SELECT array_agg(message_id), array_agg(visible_at) INTO taken, visible_since
  FROM (SELECT message_id, visible_at
        FROM aid.queue_message
        WHERE queue_name = p_queue_name AND visible_at <= moment
          AND visible_at >= coalesce(moment - p_lookback, '-infinity')
        ORDER BY visible_at, message_id
        LIMIT p_most
        FOR NO KEY UPDATE SKIP LOCKED) AS oldest;
  IF taken IS NULL THEN
    RETURN;
  END IF;

  RETURN QUERY
  WITH hidden AS (
    UPDATE aid.queue_message
    SET visible_at = moment + p_visibility,
        receipt = gen_random_uuid(),
        dequeue_count = dequeue_count + 1
    WHERE message_id = ANY (taken)
    RETURNING *
  )
  SELECT message_id, receipt, body, dequeue_count,
         aid.milliseconds(moment - visible_since[array_position(taken, message_id)])
  FROM hidden
  ORDER BY array_position(taken, message_id);
END
$$;

GRANT EXECUTE ON FUNCTION aid.receive_messages TO aid_worker, aid_operator;
