-- What to send and where, for the worker that holds a webhook job: the record of one version as it
-- stands, and never its content. For a guarded object, `extras` is its record. No row if the token
-- does not hold the job, if the endpoint is disabled or gone, or if the subject is deleted.
CREATE OR REPLACE FUNCTION aid.open_delivery(p_job_id uuid, p_token uuid)
RETURNS SETOF aid.outgoing_delivery
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  job aid.background_job := aid.enter_leased_job('webhook', p_job_id, p_token);
  guarded jsonb := (SELECT aid.describe_object(object)
                    FROM aid.bucket_object AS object
                    WHERE subject_id = job.subject_id);
BEGIN
  RETURN QUERY
  SELECT version.*, fact.fact_id, fact.fact_type, aid.rfc3339(fact.created_at), webhook.url,
         concat_ws(' ', secret, CASE WHEN old_secret_until > now() THEN old_secret END),
         date_part('epoch', now())::bigint,
         coalesce(
           guarded,
           (SELECT jsonb_build_object(
                     'rule', jsonb_build_object('rule_id', rule_id, 'name', rule_name, 'run_id', run_id),
                     'document', (SELECT metadata || jsonb_build_object('revision', revision)
                                  FROM aid.document_detail
                                  WHERE version_id = job.version_id))
            FROM aid.automation_run
            WHERE workspace_id = job.workspace_id AND run_id = fact.run_id))
  FROM aid.webhook, aid.fact
  LEFT JOIN aid.version_detail AS version ON version.version_id = job.version_id
  WHERE (version.version_id IS NOT NULL OR guarded IS NOT NULL)
    AND fact.fact_id = job.fact_id
    AND webhook.workspace_id = job.workspace_id AND webhook.webhook_id = job.lane_id
    AND disabled_reason IS NULL;
END
$$;

GRANT EXECUTE ON FUNCTION aid.open_delivery TO aid_webhook_worker;
