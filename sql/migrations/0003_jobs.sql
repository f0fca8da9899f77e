CREATE TABLE aid.job_kind (
  kind            text     PRIMARY KEY,
  wakeup_type     text     NOT NULL,
  max_attempts    integer  NOT NULL DEFAULT 5,
  first_backoff   interval NOT NULL DEFAULT '5 seconds',
  longest_backoff interval NOT NULL DEFAULT '10 minutes',
  attempt_timeout interval NOT NULL DEFAULT '15 minutes',
  raises_incident boolean  NOT NULL DEFAULT true,
  -- No wake-up of this kind is sent while one of that kind waits.
  yields_to       text     REFERENCES aid.job_kind,
  -- See dispatch_allowance.
  smallest_window integer  NOT NULL DEFAULT 16,
  largest_window  integer  NOT NULL DEFAULT 64,
  window_patience interval NOT NULL DEFAULT '5 seconds',

  CONSTRAINT allows_an_attempt CHECK (max_attempts >= 1 AND attempt_timeout > '0'),
  CONSTRAINT window_admits_work CHECK (smallest_window BETWEEN 1 AND largest_window)
);

-- The workspace that the dispatchers served last, where the round robin goes on.
CREATE TABLE aid.dispatch_turn (
  kind              text PRIMARY KEY REFERENCES aid.job_kind,
  last_workspace_id uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000'
);

INSERT INTO aid.job_kind (kind, wakeup_type) VALUES ('scan', 'document_version.scan_requested');
INSERT INTO aid.dispatch_turn (kind) VALUES ('scan');


CREATE TABLE aid.background_job (
  job_id           uuid        NOT NULL DEFAULT aid.new_id(),
  workspace_id     uuid        NOT NULL,
  -- No foreign key: every upload would share-lock the one row of its kind.
  kind             text        NOT NULL,
  version_id       uuid        NOT NULL,
  correlation_id   text        NOT NULL,
  status           text        NOT NULL DEFAULT 'queued',
  attempts         integer     NOT NULL DEFAULT 0,
  not_before       timestamptz NOT NULL DEFAULT now(),
  runs_alone       boolean     NOT NULL DEFAULT false,
  lease_token      uuid,
  lease_until      timestamptz,
  attempt_deadline timestamptz,
  -- The token of the last attempt that was reported, so that repeating a report is recognised.
  finished_token   uuid,
  last_error       text,
  created_at       timestamptz NOT NULL DEFAULT now(),
  updated_at       timestamptz NOT NULL DEFAULT now(),
  finished_at      timestamptz,

  PRIMARY KEY (job_id, workspace_id),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.document_version (workspace_id, version_id),

  CONSTRAINT status_is_known CHECK (
    status = ANY ('{queued,running,succeeded,needs_attention,cancelled}')),
  CONSTRAINT running_means_leased CHECK (
    num_nonnulls(lease_token, lease_until, attempt_deadline)
      = CASE status WHEN 'running' THEN 3 ELSE 0 END),
  CONSTRAINT error_is_only_a_category CHECK (last_error ~ '^[a-z0-9_]{1,64}$')
) WITH (fillfactor = 70);

-- It also serves every other look for the jobs of a version.
CREATE UNIQUE INDEX one_scan_per_version
  ON aid.background_job (version_id, workspace_id, (CASE kind WHEN 'scan' THEN true END));

CREATE TRIGGER attempts_are_never_refunded
  BEFORE UPDATE OF attempts ON aid.background_job FOR EACH ROW
  WHEN (NEW.attempts < OLD.attempts)
  EXECUTE FUNCTION aid.refuse_change('attempts are never refunded');


CREATE TABLE aid.domain_event_outbox (
  event_id          uuid        NOT NULL DEFAULT aid.new_id(),
  workspace_id      uuid        NOT NULL,
  job_id            uuid        NOT NULL,
  kind              text        NOT NULL,
  event_type        text        NOT NULL,
  correlation_id    text        NOT NULL,
  bypasses_window   boolean     NOT NULL DEFAULT false,
  -- It is sent only when the window has room that no other needs.
  is_bulk           boolean     NOT NULL DEFAULT false,
  status            text        NOT NULL DEFAULT 'pending',
  dispatch_attempts integer     NOT NULL DEFAULT 0,
  next_attempt_at   timestamptz NOT NULL DEFAULT now(),
  claim_token       uuid,
  claim_until       timestamptz,
  dispatched_at     timestamptz,
  last_error        text,
  created_at        timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (event_id, workspace_id),
  -- Above all: one needs-attention event for a job, however often it is exhausted.
  CONSTRAINT one_event_of_a_type UNIQUE (job_id, workspace_id, event_type),
  FOREIGN KEY (workspace_id, job_id) REFERENCES aid.background_job (workspace_id, job_id),

  CONSTRAINT status_is_known CHECK (status = ANY ('{pending,dispatched}')),
  CONSTRAINT claim_expires CHECK ((claim_token IS NULL) = (claim_until IS NULL)),
  CONSTRAINT error_is_only_a_category CHECK (last_error ~ '^[a-z0-9_]{1,64}$')
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.02, vacuum_index_cleanup = on);

CREATE INDEX outbox_awaiting_its_turn
  ON aid.domain_event_outbox (kind, is_bulk, workspace_id, next_attempt_at)
  WHERE status = 'pending' AND NOT bypasses_window;
CREATE INDEX outbox_bypassing_the_window
  ON aid.domain_event_outbox (next_attempt_at)
  WHERE status = 'pending' AND bypasses_window;
CREATE INDEX outbox_in_dispatch_order
  ON aid.domain_event_outbox (kind, dispatched_at)
  WHERE status = 'dispatched';


ALTER TABLE aid.background_job ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_workspace ON aid.background_job
  USING ((SELECT aid.crosses_workspaces()) OR workspace_id = (SELECT aid.current_workspace()));

ALTER TABLE aid.domain_event_outbox ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_workspace ON aid.domain_event_outbox
  USING ((SELECT aid.crosses_workspaces()) OR workspace_id = (SELECT aid.current_workspace()));

GRANT SELECT ON aid.job_kind, aid.background_job, aid.domain_event_outbox TO aid_reporter;


-- What a shared job helper decided for one input, for the kind's own command to act on.
CREATE TYPE aid.job_outcome AS (
  place        bigint,
  outcome      text,
  job_id       uuid,
  workspace_id uuid,
  version_id   uuid,
  attempt      integer,
  -- For a grant, the time left until the attempt's deadline. For a job that has just ended, its
  -- age. Otherwise when to look again.
  wait         interval,
  error        text,
  correlation_id text
);

CREATE FUNCTION aid.milliseconds(span interval) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN greatest(0, ceil(date_part('epoch', span) * 1000))::bigint;

-- The delay after the nth failure. The exponent is capped so that it cannot overflow.
CREATE FUNCTION aid.backoff(failures integer, first interval, longest interval) RETURNS interval
LANGUAGE sql IMMUTABLE
RETURN least(first * 2 ^ least(failures - 1, 16), greatest(first, longest));
