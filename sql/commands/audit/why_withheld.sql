-- The one word that the access log has for a closed gate.
CREATE OR REPLACE FUNCTION aid.why_withheld(p_security_status text, p_reason text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN CASE p_security_status WHEN 'clean' THEN p_reason ELSE p_security_status END;
END
$$;
