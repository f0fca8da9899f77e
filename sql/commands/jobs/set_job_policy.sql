-- Stores the settings that `aid migrate` was given. NULL keeps the stored value.
CREATE OR REPLACE FUNCTION aid.set_job_policy(
  p_max_attempts integer, p_first_backoff interval, p_attempt_timeout interval)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  UPDATE aid.job_kind
  SET max_attempts = p_max_attempts
  WHERE 'max_attempts' = ANY (settable) AND max_attempts <> p_max_attempts;

  UPDATE aid.job_kind
  SET first_backoff = p_first_backoff
  WHERE 'first_backoff' = ANY (settable) AND first_backoff <> p_first_backoff;

  UPDATE aid.job_kind
  SET attempt_timeout = p_attempt_timeout
  WHERE 'attempt_timeout' = ANY (settable) AND attempt_timeout <> p_attempt_timeout;
END
$$;
