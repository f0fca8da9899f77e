-- A job kind whose subjects are not versions: it tags objects in a bucket that is not AID's.
CREATE TABLE aid.outside_object (
  subject_id   uuid NOT NULL DEFAULT aid.new_id(),
  workspace_id uuid NOT NULL REFERENCES aid.workspace,
  key          text NOT NULL,
  tag          text,

  PRIMARY KEY (subject_id, workspace_id)
);
CALL aid.confine_to_workspace('outside_object');

INSERT INTO aid.job_kind
  (kind, wakeup_type, subject_table, after_claim, after_finish, max_attempts, final_errors)
VALUES ('object', 'object.tag_requested', 'outside_object', 'describe_objects', 'tag_objects', 1,
        '{object_missing}');
CALL aid.admit_worker('object');

CREATE FUNCTION aid.describe_objects(p_outcomes aid.job_outcome[]) RETURNS jsonb[]
LANGUAGE plpgsql AS $$
DECLARE
  subjects jsonb[];
  claim aid.job_outcome;
BEGIN
  FOR claim IN SELECT * FROM unnest(p_outcomes) WHERE outcome IN ('granted', 'granted_again') LOOP
    PERFORM aid.enter_workspace(claim.workspace_id);
    subjects[claim.place] :=
      (SELECT to_jsonb(key) FROM aid.outside_object WHERE subject_id = claim.subject_id);
  END LOOP;
  RETURN subjects;
END
$$;

CREATE FUNCTION aid.tag_objects(p_outcomes aid.job_outcome[], p_results jsonb[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  done aid.job_outcome;
BEGIN
  FOR done IN SELECT * FROM unnest(p_outcomes) WHERE outcome = 'succeeded' LOOP
    PERFORM aid.enter_workspace(done.workspace_id);
    UPDATE aid.outside_object
    SET tag = p_results[done.place] ->> 'seen'
    WHERE subject_id = done.subject_id;
  END LOOP;
END
$$;
