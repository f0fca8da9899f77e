-- Queues the deletion of the documents that exist now and pass p_filter, and answers as
-- read_bulk_deletion does. A deletion of everything, or by reference alone, also ends the unfinished
-- uploads that would become such documents.
CREATE OR REPLACE FUNCTION aid.begin_bulk_deletion(
  p_workspace_id uuid, p_deletion_id uuid, p_filter jsonb, p_key_id uuid)
RETURNS TABLE (item json)
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  IF NOT aid.lock_for_upload(p_workspace_id, NULL) THEN
    RETURN;
  END IF;

  INSERT INTO aid.bulk_deletion (deletion_id, workspace_id, key_id, filter)
  VALUES (p_deletion_id, p_workspace_id, p_key_id,
          p_filter || jsonb_build_object(
            'created_before', least((p_filter ->> 'created_before')::timestamptz, now())))
  ON CONFLICT DO NOTHING;

  IF FOUND THEN
    PERFORM aid.enqueue_jobs('erasure', p_workspace_id, ARRAY[p_deletion_id],
                             ARRAY[replace(p_deletion_id::text, '-', '')],
                             p_lane_ids => ARRAY[p_deletion_id]);
    PERFORM aid.record_access(p_workspace_id, 'bulk_deletion_started', p_key_id, 'key',
                              p_subject_id => p_deletion_id);

    PERFORM aid.close_resumables(p_workspace_id, array_agg(upload_id), 'terminated')
    FROM aid.resumable_upload
    WHERE p_filter - 'reference' = '{}'
      AND workspace_id = p_workspace_id AND outcome IS NULL AND document_id IS NULL
      AND (p_filter = '{}' OR p_filter -> 'reference' ? reference);
  END IF;

  RETURN QUERY SELECT * FROM aid.read_bulk_deletion(p_workspace_id, p_deletion_id);
END
$$;

GRANT EXECUTE ON FUNCTION aid.begin_bulk_deletion TO aid_api;
