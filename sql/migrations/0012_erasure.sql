INSERT INTO aid.job_kind (kind, wakeup_type) VALUES ('erasure', 'document_version.erasure_requested');
CALL aid.admit_worker('erasure', 'aid_erasure_worker');

ALTER TABLE aid.workspace
  ADD deleted_at timestamptz,
  -- Its documents are deleted a page at a time, up to this id. The highest id means all.
  ADD deleted_up_to uuid;

CREATE TRIGGER is_deleted_for_good
  BEFORE UPDATE OF deleted_at ON aid.blob FOR EACH ROW
  WHEN (OLD.deleted_at IS NOT NULL)
  EXECUTE FUNCTION aid.refuse_change('a blob is deleted for good');

CREATE INDEX deleted_documents ON aid.document (document_id) WHERE deleted_at IS NOT NULL;
CREATE INDEX workspaces_being_deleted ON aid.workspace (workspace_id)
  WHERE deleted_up_to < 'ffffffff-ffff-ffff-ffff-ffffffffffff';
CREATE INDEX idempotency_key_by_version ON aid.idempotency_key (version_id);

-- For the retention of files that were not clean.
CREATE INDEX versions_never_released ON aid.document_version (version_id)
  WHERE security_status IN ('malicious', 'unscannable', 'failed', 'timed_out');
CREATE INDEX hold_by_version ON aid.hold (version_id);
