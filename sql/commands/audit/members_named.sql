-- Which of p_members a change names, with commas between: the log says what changed, and not to what.
CREATE OR REPLACE FUNCTION aid.members_named(p_changes jsonb, p_members jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN (SELECT string_agg(member, ',' ORDER BY member COLLATE "C")
          FROM jsonb_object_keys(p_changes) AS member
          WHERE p_members ? member);
END
$$;
