-- See waiting_since.
CREATE INDEX outbox_of_a_workspace_in_dispatch_order
  ON aid.domain_event_outbox (workspace_id, kind, dispatched_at)
  WHERE status = 'dispatched';
