-- For an erased blob of which the store keeps a copy by force.
ALTER TABLE aid.blob
  ADD kept_reason     text CHECK (
    kept_reason IN ('soft_deleted', 'locked', 'legal_hold', 'not_permitted', 'unverified')),
  -- NULL if the store names no end.
  ADD kept_until      timestamptz,
  -- No index leads from a blob to its versions.
  ADD kept_version_id uuid,
  ADD erase_again_at  timestamptz;

-- Erasures have left the store's copies so far, so those that are still on record run again. The
-- policies would hide every row from this update.
ALTER TABLE aid.blob NO FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.document_version NO FORCE ROW LEVEL SECURITY;
UPDATE aid.blob
SET kept_reason = 'unverified', kept_version_id = version.version_id, erase_again_at = now()
FROM aid.document_version AS version
WHERE version.blob_id = blob.blob_id AND version.rescan_number = 0 AND blob.erasure = 'done';
ALTER TABLE aid.blob FORCE ROW LEVEL SECURITY;
ALTER TABLE aid.document_version FORCE ROW LEVEL SECURITY;

CREATE INDEX blobs_with_kept_copies ON aid.blob (blob_id) WHERE kept_reason IS NOT NULL;
CREATE INDEX blobs_to_erase_again ON aid.blob (erase_again_at) WHERE erase_again_at IS NOT NULL;
