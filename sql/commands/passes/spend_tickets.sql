-- Uses up the tickets of these uploads, and returns the uploads that may go on: those without one,
-- and the first of each. A ticket's time was checked when its upload began.
CREATE OR REPLACE FUNCTION aid.spend_tickets(p_uploads aid.upload[]) RETURNS aid.upload[]
LANGUAGE plpgsql AS $$
DECLARE
  admitted aid.upload[] := ARRAY(
    SELECT upload FROM unnest(p_uploads) AS upload WHERE ticket_sha256 IS NULL);
  ticketed aid.upload;
BEGIN
  FOR ticketed IN
    SELECT * FROM unnest(p_uploads) WHERE ticket_sha256 IS NOT NULL ORDER BY ticket_sha256, place
  LOOP
    -- From here on the reference is the document's, and is erased with it.
    UPDATE aid.pass
    SET version_id = ticketed.version_id, reference = NULL
    WHERE token_sha256 = ticketed.ticket_sha256 AND workspace_id = ticketed.workspace_id
      AND version_id IS NULL AND coalesce(ticketed.size <= max_size, true);
    IF FOUND THEN
      admitted := admitted || ticketed;
    END IF;
  END LOOP;
  RETURN admitted;
END
$$;
