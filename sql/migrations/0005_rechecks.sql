-- A recheck shows a released version to the scanner again. It can only add a hold. One that fails
-- leaves the version as it was, so it raises no incident.
INSERT INTO aid.job_kind (kind, wakeup_type, raises_incident, yields_to)
VALUES ('recheck', 'document_version.recheck_requested', false, 'scan');
INSERT INTO aid.dispatch_turn (kind) VALUES ('recheck');

INSERT INTO aid.queue_access (queue_name, operation, role_name)
VALUES ('aid-recheck', 'send',    'aid_dispatcher'),
       ('aid-recheck', 'consume', 'aid_recheck_worker'),
       ('aid-poison',  'send',    'aid_recheck_worker');


-- A walk over versions, newest first, that queues their rechecks a few at a time.
CREATE TABLE aid.recheck_sweep (
  sweep_id          uuid        PRIMARY KEY DEFAULT aid.new_id(),
  -- Either what an operator asked for, by which the same command finds the sweep again, or the
  -- new signatures that started it.
  request           text,
  signatures        text        UNIQUE,
  only_workspace_id uuid,
  only_version_id   uuid,
  created_from      timestamptz NOT NULL,
  created_until     timestamptz NOT NULL,
  -- Where it goes on. NULL before the first page.
  last_version_id   uuid,
  queued            bigint      NOT NULL DEFAULT 0,
  created_at        timestamptz NOT NULL DEFAULT now(),
  finished_at       timestamptz,

  CONSTRAINT has_one_origin CHECK (num_nonnulls(request, signatures) = 1)
);

CREATE UNIQUE INDEX one_open_sweep_per_request
  ON aid.recheck_sweep (request) WHERE finished_at IS NULL;

ALTER TABLE aid.recheck_sweep ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY background_only ON aid.recheck_sweep
  USING ((SELECT aid.crosses_workspaces()));

GRANT SELECT ON aid.recheck_sweep TO aid_reporter;
