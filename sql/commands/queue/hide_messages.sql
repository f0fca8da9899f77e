-- Makes each message visible after its delay. Returns its new receipt, in order, or NULL if the
-- given one was stale.
CREATE OR REPLACE FUNCTION aid.hide_messages(
  p_queue_name text, p_message_ids bigint[], p_receipts uuid[], p_delays interval[])
RETURNS TABLE (receipt uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  locked bigint[] := aid.lock_messages(p_queue_name, p_message_ids, p_receipts);
  fresh uuid[] := ARRAY(SELECT gen_random_uuid() FROM unnest(p_receipts));
  applied uuid[];
BEGIN
  WITH hidden AS (
    UPDATE aid.queue_message AS message
    SET visible_at = clock_timestamp() + p_delays[array_position(p_receipts, message.receipt)],
        receipt = fresh[array_position(p_receipts, message.receipt)]
    WHERE message_id = ANY (locked)
    RETURNING message.receipt
  )
  SELECT array_agg(hidden.receipt) INTO applied FROM hidden;

  RETURN QUERY
  SELECT CASE WHEN offered = ANY (applied) THEN offered END FROM unnest(fresh) AS offered;
END
$$;

GRANT EXECUTE ON FUNCTION aid.hide_messages TO aid_worker, aid_operator;
