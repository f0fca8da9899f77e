-- The lowest version 7 UUID of a moment.
CREATE OR REPLACE FUNCTION aid.first_id_at(p_moment timestamptz) RETURNS uuid
LANGUAGE plpgsql STABLE AS $$
DECLARE
  milliseconds bigint := greatest(0, date_part('epoch', p_moment) * 1000);
BEGIN
  RETURN rpad(lpad(to_hex(milliseconds), 12, '0'), 32, '0')::uuid;
END
$$;
