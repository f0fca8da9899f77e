-- As prune_jobs, for facts.
CREATE OR REPLACE FUNCTION aid.prune_facts(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  expired uuid[];
BEGIN
  PERFORM aid.enter_background();

  expired := ARRAY(
    SELECT fact_id
    FROM (SELECT * FROM aid.fact WHERE fact_id > p_last ORDER BY fact_id LIMIT p_most) AS fact
    WHERE created_at < now() - p_retention);

  DELETE FROM aid.fact WHERE fact_id = ANY (expired);
  RETURN QUERY SELECT cardinality(expired)::bigint, expired[cardinality(expired)];
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_facts TO aid_maintenance;
