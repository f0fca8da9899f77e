-- open_content for many downloads, of any workspaces, under one commit: one row for each, in order.
-- security_status is NULL where there is no such version.
CREATE OR REPLACE FUNCTION aid.open_contents(
  p_workspace_ids uuid[], p_version_ids uuid[], p_key_ids uuid[], p_vias text[])
RETURNS TABLE (
  security_status text, reason text,
  name text, blob_id uuid, size bigint, sha256 text, generation text, is_released boolean,
  document_id uuid, media_type text, may_hold_script boolean)
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY
  SELECT gate.*
  FROM unnest(p_workspace_ids, p_version_ids, p_key_ids, p_vias) WITH ORDINALITY
       AS asked (workspace_id, version_id, key_id, via, place)
  LEFT JOIN aid.open_content(workspace_id, version_id, key_id, via) AS gate ON true
  ORDER BY place;
END
$$;

GRANT EXECUTE ON FUNCTION aid.open_contents TO aid_api;
