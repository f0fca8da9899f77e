-- Whether a document meets each member that p_filter has. Where a member is a list, any of its
-- values will do.
--
--   security_status, findings, min_size, max_size, name_prefix   of its latest version
--   reference, legal_hold, created_after, created_before         its own
--   term_ids                                                     a list of lists: it has one of each
CREATE OR REPLACE FUNCTION aid.passes_filter(p_document_id uuid, p_filter jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF p_filter ?| '{security_status,findings}' THEN
    PERFORM
    FROM (SELECT security_status, finding_kinds
          FROM aid.version_with_hold
          WHERE document_id = p_document_id AND NOT is_deleted
          ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
          LIMIT 1) AS latest
    WHERE (NOT p_filter ? 'security_status' OR p_filter -> 'security_status' ? security_status)
      AND (NOT p_filter ? 'findings' OR p_filter -> 'findings' ?| finding_kinds);
    IF NOT FOUND THEN
      RETURN false;
    END IF;
  END IF;

  IF p_filter ?| '{min_size,max_size,name_prefix,created_after,created_before}' THEN
    PERFORM
    FROM aid.document_listing
    WHERE workspace_id = aid.current_workspace() AND document_id = p_document_id
      AND (size >= (p_filter ->> 'min_size')::bigint) IS NOT FALSE
      AND (size <= (p_filter ->> 'max_size')::bigint) IS NOT FALSE
      AND (aid.name_key(p_filter ->> 'name_prefix') <> '') IS NOT FALSE
      AND starts_with(name_key, aid.name_key(p_filter ->> 'name_prefix')) IS NOT FALSE
      AND (created_at >= (p_filter ->> 'created_after')::timestamptz) IS NOT FALSE
      AND (created_at < (p_filter ->> 'created_before')::timestamptz) IS NOT FALSE;
    IF NOT FOUND THEN
      RETURN false;
    END IF;
  END IF;

  IF p_filter ? 'legal_hold' THEN
    PERFORM
    FROM aid.document
    WHERE workspace_id = aid.current_workspace() AND document_id = p_document_id
      AND to_jsonb(legal_hold) = p_filter -> 'legal_hold';
    IF NOT FOUND THEN
      RETURN false;
    END IF;
  END IF;

  IF p_filter ? 'reference' THEN
    PERFORM
    FROM aid.document_reference
    WHERE document_id = p_document_id AND p_filter -> 'reference' ? reference;
    IF NOT FOUND THEN
      RETURN false;
    END IF;
  END IF;

  IF p_filter ? 'term_ids' THEN
    RETURN NOT EXISTS (
      SELECT
      FROM jsonb_array_elements(p_filter -> 'term_ids') AS wanted
      WHERE NOT wanted ?| ARRAY(
        SELECT term_id::text FROM aid.document_term WHERE document_id = p_document_id));
  END IF;
  RETURN true;
END
$$;

GRANT EXECUTE ON FUNCTION aid.passes_filter TO aid_api;
