-- Locks those of the messages whose receipt is current, in id order, and returns their ids.
CREATE OR REPLACE FUNCTION aid.lock_messages(
  p_queue_name text, p_message_ids bigint[], p_receipts uuid[])
RETURNS bigint[]
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.enter_queue(p_queue_name, 'consume'), aid.commit_without_waiting();

  RETURN ARRAY(
    SELECT message_id
    FROM aid.queue_message
    WHERE message_id = ANY (p_message_ids)
      AND message_id = p_message_ids[array_position(p_receipts, receipt)]
      -- Not "=", which would tempt the planner to walk the whole queue by its other index.
      AND queue_name IS NOT DISTINCT FROM p_queue_name
    ORDER BY message_id
    FOR UPDATE);
END
$$;
