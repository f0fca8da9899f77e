-- A job can take minutes, so the window is narrow and patient: whatever waits in the queue is ahead
-- of the next workspace's turn.
INSERT INTO aid.job_kind
  (kind, wakeup_type, final_errors, smallest_window, largest_window, window_patience)
VALUES ('text', 'document_version.text_requested', '{gate_closed}', 1, 8, '15 minutes');
CALL aid.admit_worker('text', 'aid_text_worker');

ALTER TABLE aid.workspace
  ADD extract_text  boolean NOT NULL DEFAULT false,
  ADD ocr_languages text[]  NOT NULL DEFAULT '{eng}';


-- What was derived from a version's bytes. No role reads it but through the content gate.
CREATE TABLE aid.version_text (
  version_id   uuid    NOT NULL,
  workspace_id uuid    NOT NULL,
  -- Why there is no text.
  obstacle     text,
  -- The text in pieces, so that a snippet needs only one.
  passages     text[]  NOT NULL,
  -- The words of each passage without case and accents, each behind a space. Then the name's.
  folded       text[]  NOT NULL,
  pages        integer,
  is_truncated boolean NOT NULL,
  used_ocr     boolean NOT NULL,
  preview      bytea,

  PRIMARY KEY (version_id, workspace_id),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.document_version (workspace_id, version_id)
);

CREATE TABLE aid.search_entry (
  version_id   uuid     NOT NULL,
  workspace_id uuid     NOT NULL,
  -- One lexeme names the workspace, so that the index skips every other.
  words        tsvector NOT NULL,

  PRIMARY KEY (version_id, workspace_id),
  FOREIGN KEY (workspace_id, version_id) REFERENCES aid.version_text (workspace_id, version_id)
    ON DELETE CASCADE
);

CREATE INDEX search_entry_by_word ON aid.search_entry USING gin (words)
  WITH (gin_pending_list_limit = 512);

CALL aid.confine_to_workspace('version_text', 'search_entry');
-- PostgreSQL uses no full-text index under a policy that filters. Only match_words reads by this
-- one, and all that follows it is under the policies again.
CREATE POLICY indexed_search ON aid.search_entry FOR SELECT TO aid_owner
  USING (true);
