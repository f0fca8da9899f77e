-- A version 7 UUID that also holds the microsecond, so that the log's order is that of its events.
CREATE OR REPLACE FUNCTION aid.new_entry_id(p_moment timestamptz) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
  microseconds bigint := extract(epoch FROM p_moment) * 1000000;
BEGIN
  RETURN (lpad(to_hex(microseconds / 1000), 12, '0')
          || to_hex(x'7000'::integer + microseconds % 1000 * 4)
          || substr(encode(uuid_send(gen_random_uuid()), 'hex'), 17))::uuid;
END
$$;
