-- One job of a document runs at a time, so that two plans do not keep voiding each other. A plan
-- that an edit has voided is worth making again at once.
INSERT INTO aid.job_kind
  (kind, wakeup_type, max_attempts, first_backoff, attempt_timeout, settable, lane_width,
   final_errors)
VALUES ('automation', 'automation.dispatch_requested', 10, '250 milliseconds', '1 minute', '{}', 1,
        '{gate_closed}');
CALL aid.admit_worker('automation', 'aid_automation_worker');

CREATE TABLE aid.rule (
  rule_id      uuid        NOT NULL,
  workspace_id uuid        NOT NULL REFERENCES aid.workspace,
  -- As the API takes it, with an id in place of each term's name.
  definition   jsonb       NOT NULL,
  -- The terms and webhooks in it, which cannot be deleted meanwhile.
  uses         uuid[]      NOT NULL,
  -- The fact that fires it. NULL while it is switched off.
  fact_type    text        GENERATED ALWAYS AS (
    CASE WHEN definition -> 'enabled' = 'true' THEN definition ->> 'on' END) STORED,
  created_at   timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (workspace_id, rule_id)
);


-- One rule that matched on one fact. It outlives the rule, the fact and the job.
CREATE TABLE aid.automation_run (
  run_id       uuid        NOT NULL,
  workspace_id uuid        NOT NULL,
  document_id  uuid        NOT NULL,
  version_id   uuid        NOT NULL,
  fact_type    text        NOT NULL,
  rule_id      uuid        NOT NULL,
  rule_name    text        NOT NULL,
  -- 1, or one more than that of the runs whose changes made it match.
  depth        integer     NOT NULL,
  status       text        NOT NULL CHECK (status IN ('completed', 'chain_too_deep', 'too_slow')),
  created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),

  PRIMARY KEY (workspace_id, run_id),
  CONSTRAINT a_rule_runs_once UNIQUE (version_id, workspace_id, fact_type, rule_id),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.document_version (workspace_id, version_id)
);

CREATE INDEX runs_of_a_document ON aid.automation_run (document_id, run_id);
CREATE INDEX runs_of_a_rule ON aid.automation_run (rule_id, run_id);

CREATE TABLE aid.automation_step (
  run_id       uuid    NOT NULL,
  workspace_id uuid    NOT NULL,
  place        integer NOT NULL,
  action       text    NOT NULL,
  -- The field's name and the value as they read when the step ran.
  field        text,
  value        jsonb,
  outcome      text    NOT NULL CHECK (outcome IN ('applied', 'unchanged', 'skipped')),
  reason       text,

  PRIMARY KEY (run_id, workspace_id, place),
  FOREIGN KEY (workspace_id, run_id) REFERENCES aid.automation_run (workspace_id, run_id)
    ON DELETE CASCADE
);

CALL aid.confine_to_workspace('rule', 'automation_run', 'automation_step');

-- A step that sends a webhook makes a fact, and a version can have one for each run.
ALTER TABLE aid.fact
  ADD run_id uuid,
  DROP CONSTRAINT happens_once,
  ADD CONSTRAINT happens_once UNIQUE NULLS NOT DISTINCT (version_id, workspace_id, fact_type, run_id);
