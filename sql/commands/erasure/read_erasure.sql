-- How far the erasure of a document's deleted versions has got. No row if it has none.
CREATE OR REPLACE FUNCTION aid.read_erasure(p_workspace_id uuid, p_document_id uuid)
RETURNS TABLE (item json)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
  deleted aid.blob[];
  kept json[];
BEGIN
  PERFORM aid.enter_workspace(p_workspace_id);

  deleted := ARRAY(
    SELECT blob
    FROM aid.blob
    WHERE blob_id = ANY (ARRAY(SELECT blob_id
                               FROM aid.document_version
                               WHERE document_id = p_document_id))
      AND deleted_at IS NOT NULL);
  IF cardinality(deleted) = 0 THEN
    RETURN;
  END IF;

  kept := ARRAY(
    SELECT aid.describe_kept_copy(blob)
    FROM unnest(deleted) AS blob
    WHERE kept_reason IS NOT NULL
    ORDER BY kept_until DESC NULLS FIRST, blob_id
    LIMIT 1000);

  item := json_build_object(
    'document_id', p_document_id,
    'status', CASE
                WHEN EXISTS (SELECT FROM unnest(deleted) WHERE erasure IS DISTINCT FROM 'done')
                  THEN 'pending'
                WHEN cardinality(kept) > 0 THEN 'kept_by_store'
                ELSE 'erased'
              END,
    'kept_copies', kept);
  RETURN NEXT;
END
$$;

GRANT EXECUTE ON FUNCTION aid.read_erasure TO aid_api;
