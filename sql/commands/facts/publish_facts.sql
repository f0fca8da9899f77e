-- Records facts about versions of the workspace that the caller has entered, and gives each
-- subscriber its job in the same transaction. A fact that has happened already is left out.
CREATE OR REPLACE FUNCTION aid.publish_facts(
  p_workspace_id uuid, p_version_ids uuid[], p_fact_types text[], p_correlation_ids text[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  published aid.fact[];
BEGIN
  WITH inserted AS (
    INSERT INTO aid.fact (workspace_id, version_id, fact_type)
    SELECT p_workspace_id, happened.*
    FROM unnest(p_version_ids, p_fact_types) AS happened
    ON CONFLICT ON CONSTRAINT happens_once DO NOTHING
    RETURNING fact
  )
  SELECT array_agg(fact) INTO published FROM inserted;

  PERFORM aid.enqueue_jobs(
    kind, p_workspace_id, array_agg(fact.version_id),
    array_agg(p_correlation_ids[array_position(p_version_ids, fact.version_id)]),
    array_agg(fact_id), array_agg(coalesce(lane_id, document_id)), array_agg(is_bulk))
  FROM (SELECT kind, fact_type, lane_id FROM aid.subscription WHERE workspace_id = p_workspace_id
        UNION
        SELECT kind, unnest(subscribed_facts), NULL FROM aid.job_kind) AS subscriber
  JOIN unnest(published) AS fact USING (fact_type),
       LATERAL (SELECT document_id, is_bulk
                FROM aid.document_version
                WHERE version_id = fact.version_id
                LIMIT 1) AS version
  GROUP BY kind;
END
$$;
