-- What is wrong with pending outbox rows. Waiting for room in the window is not a finding.
CREATE OR REPLACE FUNCTION aid.outbox_findings(p_cutoff timestamptz)
RETURNS TABLE (finding text, job_id uuid, since timestamptz, has_failed boolean)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
  stalled_kinds text[] := ARRAY(
    SELECT kind FROM aid.kind_progress(p_cutoff) WHERE dispatch_is_stalled);
BEGIN
  RETURN QUERY
  SELECT found.finding, event.job_id, found.since, event.last_error IS NOT NULL
  FROM aid.pending_event AS event,
       LATERAL (SELECT event_type = 'background_job.needs_attention') AS own (is_poison),
       LATERAL (VALUES
         ('old_pending_outbox', pending_since,
          NOT is_poison AND pending_since <= p_cutoff AND claim_until IS NULL
            AND (bypasses_window OR last_error IS NOT NULL OR kind = ANY (stalled_kinds))),
         ('expired_claims', claim_until, claim_until <= p_cutoff),
         ('pending_poison_deliveries', created_at, is_poison)
       ) AS found (finding, since, holds)
  WHERE found.holds;
END
$$;
