-- Every version of this version's blob, if that is deleted. The caller has entered the workspace.
CREATE OR REPLACE FUNCTION aid.deleted_siblings(p_version_id uuid) RETURNS uuid[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ARRAY(
    SELECT sibling.version_id
    FROM aid.version_with_hold AS version,
         LATERAL (SELECT version_id
                  FROM aid.document_version
                  WHERE document_id = version.document_id AND workspace_id = version.workspace_id
                    AND version_number = version.version_number
                  ORDER BY rescan_number) AS sibling
    WHERE version.version_id = p_version_id AND version.is_deleted);
END
$$;
