-- Every worker calls claim_jobs, renew_leases and finish_jobs. What a kind adds to them, it names
-- here: each hook is a function in the schema aid that no login may call by itself.
ALTER TABLE aid.job_kind
  -- (aid.job_outcome[]) RETURNS jsonb[]: what the worker is told with each grant.
  ADD after_claim text,
  -- (job ids, tokens, results, errors) RETURNS text[]: the errors, with those of refused results.
  ADD before_finish text,
  -- (aid.job_outcome[], results) RETURNS void: stores the results, in the job's last transaction.
  ADD after_finish text,
  -- Every workspace gets a job for each fact of these types. See also the table subscription.
  ADD subscribed_facts text[] NOT NULL DEFAULT '{}',
  -- It holds what the kind has derived from versions. Erasure deletes its rows by version_id.
  ADD result_table text,
  -- Its rows, by subject_id and workspace_id, are what the kind's jobs are about. NULL: versions.
  ADD subject_table text,
  -- A new kind keeps the retry budget that its migration gives it, unless it says otherwise.
  ALTER settable SET DEFAULT '{}',
  -- It becomes part of a role's name and of a queue's.
  ADD CONSTRAINT name_is_one_word CHECK (kind ~ '^[a-z][a-z0-9]{1,31}$' AND kind <> 'poison'),
  ADD CONSTRAINT facts_are_about_versions CHECK (subject_table IS NULL OR subscribed_facts = '{}');

UPDATE aid.job_kind
SET (after_claim, before_finish, after_finish, result_table)
  = (own.after_claim, own.before_finish, own.after_finish, own.result_table)
FROM (VALUES
  ('scan',       'start_scans',    'judge_scan_results', 'finish_scans',       NULL),
  ('recheck',    'start_rechecks', 'judge_scan_results', 'finish_rechecks',    NULL),
  ('text',       NULL,             NULL,                 'finish_texts',       'version_text'),
  ('automation', NULL,             'check_fences',       'finish_automations', 'automation_run'),
  ('webhook',    NULL,             NULL,                 'finish_webhooks',    NULL),
  ('erasure',    NULL,             NULL,                 'finish_erasures',    NULL)
) AS own (kind, after_claim, before_finish, after_finish, result_table)
WHERE job_kind.kind = own.kind;

-- `aid migrate` creates this role for every kind.
CREATE FUNCTION aid.worker_role(kind text) RETURNS name
LANGUAGE sql IMMUTABLE
RETURN 'aid_' || kind || '_worker';

-- For migrations. Gives a new job kind its turn, and its role the queues that a worker needs.
DROP PROCEDURE aid.admit_worker;
CREATE PROCEDURE aid.admit_worker(job_kind text)
LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO aid.dispatch_turn (kind) VALUES (job_kind);

  INSERT INTO aid.queue_access (queue_name, operation, role_name)
  VALUES ('aid-' || job_kind, 'send',    'aid_dispatcher'),
         ('aid-' || job_kind, 'consume', aid.worker_role(job_kind)),
         ('aid-poison',       'send',    aid.worker_role(job_kind));
END
$$;


ALTER TABLE aid.background_job
  ALTER version_id DROP NOT NULL,
  -- A row of its kind's subject_table. The job outlives that row, as a delivery does its webhook.
  ADD subject_id uuid,
  ADD CONSTRAINT has_one_subject CHECK (
    num_nonnulls(version_id, subject_id) = 1 AND (fact_id IS NULL OR subject_id IS NULL));

CREATE INDEX jobs_of_a_subject ON aid.background_job (subject_id) WHERE subject_id IS NOT NULL;

-- It stands in for a foreign key, which could name only one table. It also keeps a kind that is
-- about versions from having a job without one.
CREATE FUNCTION aid.require_subject() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
  subjects text := (SELECT subject_table FROM aid.job_kind WHERE kind = NEW.kind);
  is_there boolean;
BEGIN
  IF subjects IS NULL THEN
    RAISE foreign_key_violation USING MESSAGE = 'a job of this kind is about a version';
  END IF;
  -- A repeat has the subject of the job before it, which may have been deleted since.
  IF TG_OP = 'INSERT' AND NEW.is_repeat THEN
    RETURN NEW;
  END IF;

  EXECUTE format('SELECT true FROM aid.%I WHERE subject_id = $1 AND workspace_id = $2', subjects)
  INTO is_there USING NEW.subject_id, NEW.workspace_id;
  IF is_there IS NULL THEN
    RAISE foreign_key_violation USING MESSAGE = 'the subject is not in the job''s workspace';
  END IF;
  RETURN NEW;
END
$$;

CREATE TRIGGER subject_is_of_its_kind_and_workspace
  BEFORE INSERT OR UPDATE OF kind, workspace_id, subject_id ON aid.background_job FOR EACH ROW
  WHEN (NEW.subject_id IS NOT NULL)
  EXECUTE FUNCTION aid.require_subject();

ALTER TYPE aid.job_outcome ADD ATTRIBUTE subject_id uuid;


-- Their parameters or their results change.
DROP FUNCTION IF EXISTS
  aid.claim_jobs, aid.finish_jobs, aid.enqueue_jobs, aid.judge_scan_results, aid.finish_scans,
  aid.finish_rechecks, aid.finish_texts, aid.finish_automations, aid.finish_webhooks,
  aid.finish_erasures;
