-- Makes these the facts that a kind, in a lane, gets jobs for. The caller holds the workspace.
CREATE OR REPLACE FUNCTION aid.subscribe(
  p_workspace_id uuid, p_kind text, p_lane_id uuid, p_fact_types text[])
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM aid.subscription
  WHERE workspace_id = p_workspace_id AND kind = p_kind AND lane_id IS NOT DISTINCT FROM p_lane_id;

  INSERT INTO aid.subscription (workspace_id, fact_type, kind, lane_id)
  SELECT DISTINCT p_workspace_id, fact_type, p_kind, p_lane_id
  FROM unnest(p_fact_types) AS fact_type
  WHERE fact_type IS NOT NULL;
END
$$;
