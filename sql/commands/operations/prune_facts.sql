-- As prune_jobs, for facts. One stays for as long as a job answers to it.
CREATE OR REPLACE FUNCTION aid.prune_facts(p_last uuid, p_retention interval, p_most integer)
RETURNS TABLE (pruned bigint, next_last uuid)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  page uuid[];
BEGIN
  PERFORM aid.enter_background();

  page := ARRAY(
    SELECT fact_id
    FROM (SELECT * FROM aid.fact WHERE fact_id > p_last ORDER BY fact_id LIMIT p_most) AS fact
    WHERE created_at < now() - p_retention);

  DELETE FROM aid.fact
  WHERE fact_id = ANY (page)
    AND (SELECT true FROM aid.background_job AS job WHERE job.fact_id = fact.fact_id LIMIT 1) IS NULL;
  GET DIAGNOSTICS pruned = ROW_COUNT;

  next_last := page[cardinality(page)];
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.prune_facts TO aid_maintenance;
