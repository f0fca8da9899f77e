-- Prints :count blob keys. Nine in ten get the rows that a scanned upload of one byte leaves.
SET session_replication_role = replica;

CREATE TEMPORARY TABLE made AS
SELECT workspace_id, aid.new_id() AS id, number % 10 = 0 AS is_orphan
FROM aid.workspace, generate_series(1, :count) AS number;

CREATE TEMPORARY VIEW upload AS SELECT * FROM made WHERE NOT is_orphan;

INSERT INTO aid.blob (blob_id, workspace_id, size, sha256, generation)
SELECT id, workspace_id, 1, sha256('x'), '' FROM upload;

INSERT INTO aid.document (workspace_id, document_id)
SELECT workspace_id, id FROM upload;

INSERT INTO aid.document_version
  (version_id, workspace_id, document_id, version_number, blob_id, size, content_sha256,
   security_status, scanned_sha256)
SELECT id, workspace_id, id, 1, id, 1, sha256('x'), 'clean', sha256('x') FROM upload;

INSERT INTO aid.background_job
  (job_id, workspace_id, kind, version_id, correlation_id, status, attempts, finished_at)
SELECT id, workspace_id, 'scan', id, '', 'succeeded', 1, now() FROM upload;

INSERT INTO aid.domain_event_outbox
  (workspace_id, job_id, kind, event_type, correlation_id, status, dispatched_at)
SELECT workspace_id, id, 'scan', 'document_version.scan_requested', '', 'dispatched', now()
FROM upload;

VACUUM ANALYZE;

SELECT format('%s/%s/%s', workspace_id, left(id::text, 6), id) FROM made;
