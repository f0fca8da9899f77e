-- Stores the settings that `aid migrate` was given. NULL keeps the stored value.
CREATE OR REPLACE FUNCTION aid.set_job_policy(
  p_kinds text[], p_max_attempts integer, p_first_backoff interval, p_attempt_timeout interval)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE aid.job_kind
  SET max_attempts = coalesce(p_max_attempts, max_attempts),
      first_backoff = coalesce(p_first_backoff, first_backoff),
      attempt_timeout = coalesce(p_attempt_timeout, attempt_timeout)
  WHERE kind = ANY (p_kinds);
END
$$;
