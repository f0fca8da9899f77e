-- Whether no wake-up of a kind may be sent: it is paused, or yields to a kind that has some due.
CREATE OR REPLACE FUNCTION aid.is_held_back(p_policy aid.job_kind, p_moment timestamptz)
RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  RETURN p_policy.paused_at IS NOT NULL
      OR EXISTS (
           SELECT
           FROM aid.job_kind
           WHERE kind = p_policy.yields_to
             AND CASE WHEN paused_at IS NULL THEN
                   aid.workspaces_in_turn(
                     kind, false, '00000000-0000-0000-0000-000000000000', 1, p_moment) <> '{}'
                 END);
END
$$;
