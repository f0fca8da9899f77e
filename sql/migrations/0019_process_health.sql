-- What each process last said of itself. It holds codes, and no free text.
CREATE TABLE aid.process_health (
  role_name    name        NOT NULL,
  process_id   uuid        NOT NULL,
  host         text        NOT NULL,
  faults       text[]      NOT NULL,
  largest_file bigint      CHECK (largest_file > 0),
  has_stopped  boolean     NOT NULL,
  reported_at  timestamptz NOT NULL DEFAULT now(),

  PRIMARY KEY (role_name, process_id),
  CONSTRAINT host_is_a_host_name CHECK (host ~ '^[A-Za-z0-9.-]{0,64}$'),
  CONSTRAINT faults_are_codes CHECK (faults::text ~ '^[{][a-z0-9_,]{0,255}[}]$')
) WITH (fillfactor = 20);
