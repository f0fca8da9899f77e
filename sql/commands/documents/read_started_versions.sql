-- Those of the given versions that are no longer pending, each read under its own workspace.
CREATE OR REPLACE FUNCTION aid.read_started_versions(p_workspace_ids uuid[], p_version_ids uuid[])
RETURNS SETOF aid.version_detail
LANGUAGE plpgsql AS $$
DECLARE
  asked record;
BEGIN
  FOR asked IN
    SELECT workspace_id, array_agg(version_id) AS version_ids
    FROM unnest(p_workspace_ids, p_version_ids) AS input (workspace_id, version_id)
    GROUP BY workspace_id
  LOOP
    PERFORM aid.enter_workspace(asked.workspace_id);

    RETURN QUERY
    SELECT *
    FROM aid.version_detail
    WHERE version_id = ANY (asked.version_ids) AND security_status <> 'pending';
  END LOOP;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_started_versions TO aid_api;
