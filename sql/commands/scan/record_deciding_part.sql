-- Keeps the "where" of a scan's result, for a version's verdict or for the hold that names it. What
-- is past its bounds is cut off and not refused, so that no name can cost a file its verdict.
-- The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.record_deciding_part(
  p_version_id uuid, p_is_of_hold boolean, p_result jsonb)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  most_members CONSTANT integer := 17;
  most_bytes CONSTANT integer := 255;
  members text[] := '{}';
  member text;
BEGIN
  IF jsonb_typeof(p_result -> 'where') IS DISTINCT FROM 'array' THEN
    RETURN;
  END IF;

  FOR member IN
    SELECT left(coalesce(value, ''), most_bytes)
    FROM jsonb_array_elements_text(p_result -> 'where')
    LIMIT most_members
  LOOP
    WHILE octet_length(member) > most_bytes LOOP
      member := left(member, -1);
    END LOOP;
    members := members || member;
  END LOOP;

  INSERT INTO aid.deciding_part (version_id, workspace_id, is_of_hold, members)
  SELECT version_id, workspace_id, p_is_of_hold, members
  FROM aid.version_name
  WHERE version_id = p_version_id;
END
$$;
