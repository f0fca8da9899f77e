-- The default queue. Like any other it only wakes workers, and nothing in it is trusted.
CREATE TABLE aid.queue_message (
  message_id    bigint      PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
  queue_name    text        NOT NULL,
  body          text        NOT NULL,
  visible_at    timestamptz NOT NULL DEFAULT now(),
  receipt       uuid,
  dequeue_count integer     NOT NULL DEFAULT 0,
  enqueued_at   timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000,
        vacuum_index_cleanup = on, vacuum_truncate = off);

CREATE INDEX queue_message_in_delivery_order
  ON aid.queue_message (queue_name, visible_at, message_id);

ALTER TABLE aid.queue_message ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY background_only ON aid.queue_message
  USING ((SELECT aid.crosses_workspaces()));

GRANT SELECT ON aid.queue_message TO aid_reporter;


-- Which role may do what on which queue. Every queue command checks it.
CREATE TABLE aid.queue_access (
  queue_name text NOT NULL,
  operation  text NOT NULL CHECK (operation IN ('send', 'consume')),
  role_name  name NOT NULL,

  PRIMARY KEY (queue_name, operation, role_name)
);

INSERT INTO aid.queue_access (queue_name, operation, role_name)
VALUES ('aid-scan',   'send',    'aid_dispatcher'),
       ('aid-scan',   'consume', 'aid_scan_worker'),
       ('aid-poison', 'send',    'aid_dispatcher'),
       ('aid-poison', 'send',    'aid_scan_worker');
