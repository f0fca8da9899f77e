-- Signatures that were never reported before start a sweep over the versions of the last p_recent.
-- It replaces the sweep of earlier ones.
CREATE OR REPLACE FUNCTION aid.report_signatures(p_signatures text, p_recent interval)
RETURNS TABLE (are_new boolean)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  started uuid;
BEGIN
  PERFORM aid.enter_background();

  INSERT INTO aid.recheck_sweep (signatures, created_from, created_until)
  VALUES (left(p_signatures, 200), now() - p_recent, 'infinity')
  ON CONFLICT (signatures) DO NOTHING
  RETURNING sweep_id INTO started;

  UPDATE aid.recheck_sweep
  SET finished_at = now()
  WHERE request IS NULL AND finished_at IS NULL AND sweep_id <> started;

  RETURN QUERY SELECT started IS NOT NULL;
END
$$;

GRANT EXECUTE ON FUNCTION aid.report_signatures TO aid_recheck_worker;
