ALTER TABLE aid.job_kind ADD paused_at timestamptz, ADD resumed_at timestamptz;

-- A job in needs_attention is an open incident until it is acknowledged or its version rescanned.
ALTER TABLE aid.background_job
  ADD incident_closed_at timestamptz,
  -- Indexed in place of status, which a claim changes: so a claim writes to no index.
  ADD is_open boolean GENERATED ALWAYS AS (
    status IN ('queued', 'running') OR status = 'needs_attention' AND incident_closed_at IS NULL
  ) STORED;

CREATE INDEX open_jobs ON aid.background_job (job_id) WHERE is_open;

-- Each half has an index.
CREATE VIEW aid.pending_event WITH (security_invoker) AS
SELECT *,
       -- A re-armed row has waited only since then.
       CASE WHEN dispatch_attempts > 0 AND last_error IS NULL THEN next_attempt_at
            ELSE created_at
       END AS pending_since
FROM (SELECT * FROM aid.domain_event_outbox WHERE status = 'pending' AND bypasses_window
      UNION ALL
      SELECT * FROM aid.domain_event_outbox WHERE status = 'pending' AND NOT bypasses_window)
     AS event;

CREATE INDEX idempotency_key_by_age ON aid.idempotency_key (created_at);

INSERT INTO aid.queue_access (queue_name, operation, role_name)
VALUES ('aid-poison', 'consume', 'aid_operator');


-- The primary key decides between an upload's commit and the deletion of an orphan: whichever
-- inserts the row first has the blob. A condemned row stays, since a commit can be any time late.
ALTER TABLE aid.blob ADD is_condemned boolean NOT NULL DEFAULT false;

CREATE TRIGGER fate_is_decided_once
  BEFORE UPDATE OF is_condemned ON aid.blob
  EXECUTE FUNCTION aid.refuse_change('a blob is referenced or condemned for good');

-- One row. After a restore, every blob that is newer than the backup looks like an orphan.
CREATE TABLE aid.orphan_deletion (
  is_the_row     boolean PRIMARY KEY DEFAULT true CHECK (is_the_row),
  is_frozen      boolean NOT NULL DEFAULT false,
  -- Restoring a dump gives tables new ids, which freezes deletion even if nobody says so.
  blob_table_oid oid     NOT NULL DEFAULT 'aid.blob'::regclass
);

INSERT INTO aid.orphan_deletion DEFAULT VALUES;


-- Only a workspace with a quota has a row, so no other pays for the counting.
CREATE TABLE aid.quota (
  workspace_id     uuid   PRIMARY KEY REFERENCES aid.workspace,
  max_stored_bytes bigint CHECK (max_stored_bytes >= 0),
  -- Versions without a verdict.
  max_backlog      bigint CHECK (max_backlog >= 0),
  stored_bytes     bigint NOT NULL
) WITH (fillfactor = 50);

ALTER TABLE aid.quota ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_workspace ON aid.quota
  USING (workspace_id = (SELECT aid.current_workspace())
         OR (SELECT aid.reports_across_workspaces()));
-- Whether there is one is looked up together with a key.
CREATE POLICY authentication ON aid.quota FOR SELECT TO aid_owner
  USING (true);

GRANT SELECT ON aid.quota TO aid_reporter;
