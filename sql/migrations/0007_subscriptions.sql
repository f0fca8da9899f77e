ALTER TABLE aid.job_kind
  -- The columns that the settings of `aid migrate` change.
  ADD settable text[] NOT NULL DEFAULT '{max_attempts,first_backoff,attempt_timeout}',
  -- An attempt that ends with one of these cancels its job: trying again could not help.
  ADD final_errors text[] NOT NULL DEFAULT '{}',
  -- Whether a job runs alone once its worker has died under it.
  ADD isolates_suspects boolean NOT NULL DEFAULT true,
  -- How many jobs of one lane may run at once. NULL for any number.
  ADD lane_width integer CHECK (lane_width >= 1);

ALTER TABLE aid.background_job
  -- The fact that the job answers to, if any.
  ADD fact_id uuid,
  -- What the job competes for: a webhook's endpoint, or else its document.
  ADD lane_id uuid,
  -- A worker has seen the job and found its lane full.
  ADD was_deferred boolean NOT NULL DEFAULT false,
  ADD is_repeat boolean NOT NULL DEFAULT false,
  ADD repeated_as uuid,
  -- Indexed in place of status, so that the claim of a job without a lane writes to no index.
  ADD running_in_lane uuid GENERATED ALWAYS AS (CASE status WHEN 'running' THEN lane_id END) STORED,
  ADD FOREIGN KEY (workspace_id, fact_id) REFERENCES aid.fact (workspace_id, fact_id);

CREATE UNIQUE INDEX one_job_per_fact_and_consumer
  ON aid.background_job (fact_id, kind, lane_id, (CASE WHEN is_repeat THEN job_id END))
  NULLS NOT DISTINCT
  WHERE fact_id IS NOT NULL;
CREATE INDEX jobs_of_a_lane ON aid.background_job (lane_id, job_id) WHERE lane_id IS NOT NULL;
CREATE INDEX running_jobs_of_a_lane
  ON aid.background_job (running_in_lane) WHERE running_in_lane IS NOT NULL;


-- A lane whose latest attempt failed. It narrows, so that it cannot fill the workers' slots.
CREATE TABLE aid.failing_lane (
  lane_id      uuid        NOT NULL,
  workspace_id uuid        NOT NULL,
  since        timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (lane_id, workspace_id)
);

ALTER TABLE aid.failing_lane ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_workspace ON aid.failing_lane
  USING ((SELECT aid.crosses_workspaces()) OR workspace_id = (SELECT aid.current_workspace()));


-- Each row makes one job of its kind for each such fact. A workspace without rows pays for none.
CREATE TABLE aid.subscription (
  workspace_id uuid NOT NULL REFERENCES aid.workspace,
  fact_type    text NOT NULL,
  kind         text NOT NULL REFERENCES aid.job_kind,
  -- NULL puts each job in the lane of its document.
  lane_id      uuid,

  UNIQUE NULLS NOT DISTINCT (workspace_id, fact_type, kind, lane_id)
);

CALL aid.confine_to_workspace('subscription');

-- For migrations. Gives a new job kind its turn, and its role the queues that a worker needs.
CREATE PROCEDURE aid.admit_worker(job_kind text, worker_role name)
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO aid.dispatch_turn (kind) VALUES (job_kind);

  INSERT INTO aid.queue_access (queue_name, operation, role_name)
  VALUES ('aid-' || job_kind, 'send',    'aid_dispatcher'),
         ('aid-' || job_kind, 'consume', worker_role),
         ('aid-poison',       'send',    worker_role);
END
$$;
