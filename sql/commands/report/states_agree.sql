-- Whether a version's state is one that goes with its scan job's. A finished job may be pruned.
CREATE OR REPLACE FUNCTION aid.states_agree(p_job_status text, p_security_status text)
RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN CASE p_job_status
         WHEN 'queued'          THEN p_security_status IN ('pending', 'scanning')
         WHEN 'running'         THEN p_security_status = 'scanning'
         WHEN 'succeeded'       THEN p_security_status IN ('clean', 'malicious', 'unscannable')
         WHEN 'needs_attention' THEN p_security_status IN ('failed', 'timed_out')
         ELSE                        p_security_status NOT IN ('pending', 'scanning')
       END;
