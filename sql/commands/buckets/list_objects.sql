-- Up to p_most of a bucket's objects that have one of the statuses, and a key that starts with
-- p_prefix. The newest come first.
CREATE OR REPLACE FUNCTION aid.list_objects(
  p_bucket_id uuid, p_prefix bytea, p_statuses text[], p_most integer)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  RETURN QUERY
  SELECT aid.describe_object(object)::json
  FROM (SELECT object
        FROM aid.bucket_object AS object
        WHERE bucket_id = p_bucket_id AND security_status = ANY (p_statuses)
          AND substr(key, 1, length(p_prefix)) = p_prefix
        ORDER BY subject_id DESC
        LIMIT p_most) AS newest;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_objects TO aid_operator;
