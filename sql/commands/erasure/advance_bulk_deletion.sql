-- Counts or deletes the next documents of the bulk deletion that a job is about, if it is about one.
-- Says whether there is more to do. It commits with the job's end, so no step is made twice.
CREATE OR REPLACE FUNCTION aid.advance_bulk_deletion(p_job aid.job_outcome) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  most_counted CONSTANT integer := 5000;
  most_deleted CONSTANT integer := 100;
  deletion aid.bulk_deletion;
  most integer;
  page uuid[];
  document uuid;
BEGIN
  -- Before the deletion's row, as delete_workspace takes them.
  PERFORM FROM aid.workspace WHERE workspace_id = p_job.workspace_id FOR KEY SHARE;
  SELECT * INTO deletion
  FROM aid.bulk_deletion
  WHERE deletion_id = p_job.subject_id AND status <> 'done'
  FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    RETURN false;
  END IF;

  most := CASE deletion.status WHEN 'counting' THEN most_counted ELSE most_deleted END;
  page := aid.filter_documents(
    deletion.workspace_id, deletion.filter, 'created_at', deletion.last_document_id, NULL, most);

  IF deletion.status = 'counting' THEN
    deletion.total := deletion.total + cardinality(page);
  ELSE
    FOREACH document IN ARRAY page LOOP
      PERFORM aid.lock_for_deletion(deletion.workspace_id, document);
      -- It may have changed while we waited for it.
      CONTINUE WHEN NOT aid.passes_filter(document, deletion.filter);

      IF aid.delete_versions(deletion.workspace_id, document, NULL, p_job.correlation_id,
                             'bulk_deletion', deletion.key_id) THEN
        deletion.deleted := deletion.deleted + 1;
      ELSE
        deletion.held := deletion.held + 1;
      END IF;
    END LOOP;
  END IF;

  IF cardinality(page) = most THEN
    deletion.last_document_id := page[most];
  ELSIF deletion.status = 'counting' THEN
    deletion.status := 'deleting';
    deletion.last_document_id := NULL;
  ELSE
    deletion.status := 'done';
    deletion.total := deletion.deleted + deletion.held;
    deletion.filter := NULL;
    deletion.finished_at := now();
  END IF;

  UPDATE aid.bulk_deletion
  SET (status, filter, last_document_id, total, deleted, held, finished_at)
    = (deletion.status, deletion.filter, deletion.last_document_id, deletion.total,
       deletion.deleted, deletion.held, deletion.finished_at)
  WHERE deletion_id = deletion.deletion_id;
  RETURN deletion.status <> 'done';
END
$$;
