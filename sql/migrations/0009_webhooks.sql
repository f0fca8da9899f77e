-- The delays come to 26 hours. An endpoint that stays down is its owner's business, and no
-- incident. A delivery cannot kill a worker, and one that ran alone would hold up all the others.
INSERT INTO aid.job_kind
  (kind, wakeup_type, max_attempts, longest_backoff, attempt_timeout, settable,
   raises_incident, isolates_suspects, lane_width, final_errors)
VALUES ('webhook', 'webhook.delivery_requested', 18, '4 hours', '1 minute', '{first_backoff}',
        false, false, 8, '{http_410,nothing_to_send}');
CALL aid.admit_worker('webhook', 'aid_webhook_worker');

-- Its deliveries are the jobs in the lane of its id.
CREATE TABLE aid.webhook (
  webhook_id       uuid        NOT NULL,
  workspace_id     uuid        NOT NULL REFERENCES aid.workspace,
  url              text        NOT NULL,
  url_changed_at   timestamptz,
  event_types      text[]      NOT NULL,
  -- Signing needs it as it is. Only the worker that holds a delivery's lease gets it.
  secret           text        NOT NULL,
  old_secret       text,
  old_secret_until timestamptz,
  disabled_reason  text        CHECK (disabled_reason IN ('by_request', 'gone')),
  created_at       timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (workspace_id, webhook_id)
);

CALL aid.confine_to_workspace('webhook');

-- Only the shape of a row of open_delivery.
CREATE VIEW aid.outgoing_delivery AS
SELECT *,
       NULL::uuid AS event_id, NULL::text AS event_type, NULL::text AS happened_at,
       NULL::text AS url, NULL::text AS secrets, NULL::bigint AS unix_time, NULL::jsonb AS extras
FROM aid.version_detail
WHERE false;
