-- Creates a queued job and its wake-up for each subject, and returns their ids. A subject is a
-- version, or a row of the kind's subject_table if it has one. p_are_versions says which it is
-- where a kind has both, as erasure has, or where a job has the subject of the fact that it answers to.
CREATE OR REPLACE FUNCTION aid.enqueue_jobs(
  p_kind text, p_workspace_id uuid, p_subject_ids uuid[], p_correlation_ids text[],
  p_fact_ids uuid[] DEFAULT NULL, p_lane_ids uuid[] DEFAULT NULL,
  p_are_bulk boolean[] DEFAULT NULL, p_is_repeat boolean DEFAULT false,
  p_are_versions boolean DEFAULT NULL)
RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
  policy aid.job_kind;
  are_versions boolean;
  created uuid[];
BEGIN
  SELECT * INTO STRICT policy FROM aid.job_kind WHERE kind = p_kind;
  are_versions := coalesce(p_are_versions, policy.subject_table IS NULL);

  WITH job AS (
    INSERT INTO aid.background_job
      (workspace_id, kind, is_repeat, version_id, subject_id, correlation_id, fact_id, lane_id)
    SELECT p_workspace_id, p_kind, p_is_repeat,
           CASE WHEN are_versions THEN id END,
           CASE WHEN NOT are_versions THEN id END,
           correlation_id, fact_id, lane_id
    FROM unnest(p_subject_ids, p_correlation_ids, p_fact_ids, p_lane_ids)
         AS subject (id, correlation_id, fact_id, lane_id)
    RETURNING job_id, coalesce(version_id, subject_id) AS subject_id, correlation_id
  ),
  wakeup AS (
    INSERT INTO aid.domain_event_outbox
      (workspace_id, job_id, kind, event_type, correlation_id, is_bulk)
    SELECT p_workspace_id, job_id, p_kind, policy.wakeup_type, correlation_id,
           p_are_bulk[array_position(p_subject_ids, subject_id)] IS TRUE
    FROM job
  )
  SELECT array_agg(job_id) INTO created FROM job;
  RETURN created;
END
$$;
