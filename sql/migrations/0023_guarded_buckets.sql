-- A prefix of a bucket that AID does not own, whose objects it scans and tags.
CREATE TABLE aid.bucket (
  bucket_id       uuid        NOT NULL DEFAULT aid.new_id(),
  workspace_id    uuid        NOT NULL REFERENCES aid.workspace,
  -- s3://BUCKET/PREFIX or azure://CONTAINER/PREFIX, with at least the slash after the name.
  url             text        NOT NULL CHECK (url ~ '^(s3|azure)://[^/]+/'),
  tags            text        NOT NULL CHECK (tags IN ('aid', 'guardduty', 'defender')),
  -- The pause between the end of one listing and the start of the next.
  list_every      interval    NOT NULL CHECK (list_every > '0'),
  -- An SQS queue's URL, or an Azure queue's name.
  event_queue     text,

  -- When its next page is due. While a worker holds the token, when another may take over.
  next_page_at    timestamptz NOT NULL DEFAULT now(),
  listing_token   uuid,
  -- Where the listing goes on: in the store's words, and as a key. Both are empty at its start.
  marker          text        NOT NULL DEFAULT '',
  listed_up_to    bytea       NOT NULL DEFAULT '',
  -- The end of the last whole listing.
  listed_at       timestamptz,
  -- Why it cannot be reached. Until a page is listed again, none of its objects gets a job.
  trouble         text,

  created_at      timestamptz NOT NULL DEFAULT now(),
  removed_at      timestamptz,

  PRIMARY KEY (bucket_id, workspace_id)
);

-- A worker has to find the buckets before it knows their workspaces.
ALTER TABLE aid.bucket ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own_workspace ON aid.bucket
  USING ((SELECT aid.crosses_workspaces()) OR workspace_id = (SELECT aid.current_workspace()));


-- One version of an object, for as long as the store has it. Its key is a file name, so no login
-- may read the table.
CREATE TABLE aid.bucket_object (
  subject_id      uuid        NOT NULL DEFAULT aid.new_id(),
  workspace_id    uuid        NOT NULL,
  bucket_id       uuid        NOT NULL,
  -- Bytes, which sort as the stores list them, and may hold a NUL.
  key             bytea       NOT NULL,
  -- S3's version id. NULL where there is none, and the ETag tells versions apart.
  version         text,
  etag            text        NOT NULL,
  -- A key can be too long for an index, so these two stand in for it there.
  key_start       bytea       NOT NULL GENERATED ALWAYS AS (substr(key, 1, 512)) STORED,
  identity        bytea       NOT NULL,
  size            bigint      NOT NULL,
  written_at      timestamptz NOT NULL,

  security_status text        NOT NULL DEFAULT 'pending'
    CHECK (security_status IN ('pending', 'clean', 'malicious', 'unscannable', 'failed')),
  -- The worker's result, or only a reason for `failed`.
  scan            jsonb,
  scanned_at      timestamptz,
  -- When its tag was last seen to be right.
  audited_at      timestamptz,

  -- It wants a job: ahead of bulk work or as such. It gets one once it has no other.
  due             text        CHECK (due IN ('live', 'bulk')),
  job_id          uuid,

  PRIMARY KEY (subject_id, workspace_id),
  CONSTRAINT is_noted_once UNIQUE (bucket_id, key_start, identity),
  FOREIGN KEY (bucket_id, workspace_id) REFERENCES aid.bucket
) WITH (fillfactor = 80);

CREATE INDEX objects_by_status ON aid.bucket_object (bucket_id, security_status);
CREATE INDEX objects_that_are_due
  ON aid.bucket_object (bucket_id, due, subject_id) WHERE due IS NOT NULL AND job_id IS NULL;
CREATE INDEX objects_with_a_job ON aid.bucket_object (bucket_id) WHERE job_id IS NOT NULL;

CALL aid.confine_to_workspace('bucket_object');


INSERT INTO aid.job_kind
  (kind, wakeup_type, subject_table, after_claim, after_finish, settable, final_errors)
VALUES ('bucket', 'bucket_object.scan_requested', 'bucket_object',
        'start_object_scans', 'finish_object_scans',
        '{max_attempts,first_backoff,attempt_timeout}',
        '{object_missing,bucket_unavailable,tag_not_written}');
CALL aid.admit_worker('bucket');

-- After the versions, a sweep walks over the objects.
ALTER TABLE aid.recheck_sweep ADD last_object_id uuid;


-- A fact, and with it a webhook's job, can be about an object. Its run_id is then the scan's job.
ALTER TABLE aid.fact
  ALTER version_id DROP NOT NULL,
  ADD subject_id uuid,
  -- Every older row has a version, so none needs to be read.
  ADD CONSTRAINT has_one_subject CHECK (num_nonnulls(version_id, subject_id) = 1) NOT VALID;

ALTER TABLE aid.background_job
  DROP CONSTRAINT has_one_subject,
  ADD CONSTRAINT has_one_subject CHECK (num_nonnulls(version_id, subject_id) = 1) NOT VALID;

CREATE OR REPLACE FUNCTION aid.require_subject() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
  subjects text := (SELECT subject_table FROM aid.job_kind WHERE kind = NEW.kind);
  is_there boolean;
BEGIN
  IF NEW.fact_id IS NOT NULL THEN
    SELECT true INTO is_there
    FROM aid.fact
    WHERE fact_id = NEW.fact_id AND workspace_id = NEW.workspace_id
      AND subject_id = NEW.subject_id;
    IF is_there THEN
      RETURN NEW;
    END IF;
  END IF;
  IF subjects IS NULL OR NEW.fact_id IS NOT NULL THEN
    RAISE foreign_key_violation
      USING MESSAGE = 'such a job is about a version, or about the subject of its fact';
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

-- Its parameters change.
DROP FUNCTION IF EXISTS aid.enqueue_jobs;
