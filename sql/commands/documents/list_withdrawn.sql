-- A page of the versions that were released and now have a hold, newest first.
CREATE OR REPLACE FUNCTION aid.list_withdrawn(p_workspace_id uuid, p_before uuid, p_limit integer)
RETURNS SETOF aid.version_detail
LANGUAGE plpgsql STABLE AS $$
DECLARE
  page uuid[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  page := ARRAY(
    SELECT DISTINCT sibling.version_id
    FROM aid.hold,
         LATERAL (SELECT * FROM aid.document_version WHERE version_id = hold.version_id LIMIT 1) AS named,
         LATERAL (SELECT *
                  FROM aid.version_with_hold
                  WHERE document_id = named.document_id AND workspace_id = named.workspace_id
                    AND version_number = named.version_number
                  ORDER BY rescan_number) AS sibling
    WHERE hold.workspace_id = p_workspace_id
      AND sibling.security_status = 'clean' AND sibling.held_at IS NOT NULL AND NOT sibling.is_deleted
      AND sibling.version_id < coalesce(p_before, 'ffffffff-ffff-ffff-ffff-ffffffffffff')
    ORDER BY 1 DESC
    LIMIT p_limit);

  RETURN QUERY
  SELECT * FROM aid.version_detail WHERE version_id = ANY (page) ORDER BY version_id DESC;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_withdrawn TO aid_api;
