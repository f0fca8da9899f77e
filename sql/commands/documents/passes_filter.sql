-- Whether a document meets each member that p_filter has: the security_status of its latest
-- version, findings of which that has one, its reference, and term_ids that it must all have.
CREATE OR REPLACE FUNCTION aid.passes_filter(p_document_id uuid, p_filter jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ((NOT p_filter ? 'security_status'
          OR p_filter ->> 'security_status' = (
               SELECT security_status
               FROM aid.version_with_hold
               WHERE document_id = p_document_id AND NOT is_deleted
               ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
               LIMIT 1))
     AND (NOT p_filter ? 'findings'
          OR p_filter -> 'findings' ?| (
               SELECT finding_kinds
               FROM aid.version_with_hold
               WHERE document_id = p_document_id AND NOT is_deleted
               ORDER BY workspace_id DESC, version_number DESC, rescan_number DESC
               LIMIT 1))
     AND (NOT p_filter ? 'reference'
          OR p_filter ->> 'reference' = (
               SELECT reference FROM aid.document_reference WHERE document_id = p_document_id))
     AND (NOT p_filter ? 'term_ids'
          OR p_filter -> 'term_ids' <@ to_jsonb(ARRAY(
               SELECT term_id FROM aid.document_term WHERE document_id = p_document_id)))) IS TRUE;
END
$$;

GRANT EXECUTE ON FUNCTION aid.passes_filter TO aid_api;
