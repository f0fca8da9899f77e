-- Says for each message, in order, whether it was deleted. A stale receipt deletes nothing.
CREATE OR REPLACE FUNCTION aid.delete_messages(
  p_queue_name text, p_message_ids bigint[], p_receipts uuid[])
RETURNS TABLE (deleted boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  locked bigint[] := aid.lock_messages(p_queue_name, p_message_ids, p_receipts);
  spent uuid[];
BEGIN
  WITH gone AS (
    DELETE FROM aid.queue_message WHERE message_id = ANY (locked) RETURNING receipt
  )
  SELECT array_agg(receipt) INTO spent FROM gone;

  RETURN QUERY SELECT (receipt = ANY (spent)) IS TRUE FROM unnest(p_receipts) AS receipt;
END
$$;

GRANT EXECUTE ON FUNCTION aid.delete_messages TO aid_worker, aid_operator;
