-- Leaves the rows of :count scanned uploads of one byte, spread evenly over all workspaces.
SET session_replication_role = replica;

CREATE TEMPORARY TABLE upload AS
SELECT workspaces[1 + number % cardinality(workspaces)] AS workspace_id, aid.new_id() AS id, number
FROM (SELECT array_agg(workspace_id) AS workspaces FROM aid.workspace OFFSET 0) AS known,
     generate_series(1, :count) AS number;

INSERT INTO aid.blob (blob_id, workspace_id, size, sha256, generation)
SELECT id, workspace_id, 1, sha256('x'), '' FROM upload;

INSERT INTO aid.document (workspace_id, document_id)
SELECT workspace_id, id FROM upload;

INSERT INTO aid.document_version
  (version_id, workspace_id, document_id, version_number, blob_id, size, content_sha256,
   security_status, scanned_sha256, scan_finished_at)
SELECT id, workspace_id, id, 1, id, 1, sha256('x'), 'clean', sha256('x'), now() FROM upload;

INSERT INTO aid.version_name (version_id, workspace_id, name)
SELECT id, workspace_id, 'invoice.pdf' FROM upload;

INSERT INTO aid.document_listing (workspace_id, document_id, name_key, size, created_at)
SELECT workspace_id, id, 'invoice.pdf', 1, now() FROM upload;

INSERT INTO aid.fact (fact_id, workspace_id, fact_type, version_id)
SELECT id, workspace_id, 'document_version.clean', id FROM upload;

INSERT INTO aid.background_job
  (job_id, workspace_id, kind, version_id, correlation_id, status, attempts, finished_at)
SELECT id, workspace_id, 'scan', id, '', 'succeeded', 1, now() FROM upload;

INSERT INTO aid.domain_event_outbox
  (event_id, workspace_id, job_id, kind, event_type, correlation_id, status, dispatched_at)
SELECT id, workspace_id, id, 'scan', 'document_version.scan_requested', '', 'dispatched', now()
FROM upload;
