-- Locks objects in the one order that every command keeps, and returns those that exist.
CREATE OR REPLACE FUNCTION aid.lock_objects(p_subject_ids uuid[]) RETURNS uuid[]
LANGUAGE plpgsql AS $$
BEGIN
  RETURN ARRAY(
    SELECT subject_id
    FROM aid.bucket_object
    WHERE subject_id = ANY (p_subject_ids)
    ORDER BY workspace_id, subject_id
    FOR UPDATE);
END
$$;
