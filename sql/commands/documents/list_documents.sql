-- A page of documents, newest first, each as its latest version. p_before ends the last page.
-- See passes_filter. The member that narrows most picks the index.
CREATE OR REPLACE FUNCTION aid.list_documents(
  p_workspace_id uuid, p_filter jsonb, p_before uuid, p_limit integer)
RETURNS SETOF aid.document_detail
-- STABLE gives every read one snapshot, so an item always matches the filter.
LANGUAGE plpgsql STABLE AS $$
DECLARE
  below uuid := coalesce(p_before, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
  reference_digest bytea := sha256(convert_to(p_filter ->> 'reference', 'UTF8'));
  first_term uuid := p_filter -> 'term_ids' ->> 0;
  status text := p_filter ->> 'security_status';
  page uuid[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  IF reference_digest IS NOT NULL THEN
    page := ARRAY(
      SELECT document_id
      FROM aid.document_reference
      WHERE digest = reference_digest AND workspace_id = p_workspace_id AND document_id < below
        AND aid.passes_filter(document_id, p_filter)
      ORDER BY document_id DESC
      LIMIT p_limit);
  ELSIF first_term IS NOT NULL THEN
    page := ARRAY(
      SELECT document_id
      FROM aid.document_term
      WHERE term_id = first_term AND document_id < below AND aid.passes_filter(document_id, p_filter)
      ORDER BY document_id DESC
      LIMIT p_limit);
  ELSIF p_filter ? 'findings' THEN
    page := ARRAY(
      SELECT DISTINCT document_id
      FROM aid.document_version
      WHERE workspace_id = p_workspace_id AND finding_kinds <> '{}' AND document_id < below
        AND aid.passes_filter(document_id, p_filter)
      ORDER BY document_id DESC
      LIMIT p_limit);
  ELSIF status IS NOT NULL THEN
    page := ARRAY(
      SELECT DISTINCT document_id
      FROM aid.document_version
      WHERE workspace_id = p_workspace_id AND security_status = status AND document_id < below
        AND version_number > 0 AND aid.passes_filter(document_id, p_filter)
      ORDER BY document_id DESC
      LIMIT p_limit);
  ELSE
    page := ARRAY(
      SELECT document_id
      FROM aid.document
      WHERE workspace_id = p_workspace_id AND document_id < below AND deleted_at IS NULL
      ORDER BY document_id DESC
      LIMIT p_limit);
  END IF;

  -- Not through latest_of: starting its plan takes far longer than reading one row.
  RETURN QUERY
  SELECT latest.*
  FROM unnest(page) AS listed (document_id),
       LATERAL (SELECT *
                FROM aid.document_detail
                WHERE document_id = listed.document_id
                ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
                LIMIT 1) AS latest
  ORDER BY latest.document_id DESC;
END
$$;

GRANT EXECUTE ON FUNCTION aid.list_documents TO aid_api;
