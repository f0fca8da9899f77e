-- The after_finish hook of scans, and the only way to a verdict. An attempt has an error, or a
-- result such as
--
--   {"status": "clean", "sha256": "...", "engine": "...", "signatures": "...",
--    "media_type": "...", "reason": null, "threat": null, "where": null,
--    "findings": [], "members": null, "message": null, "was_unlocked": false}
--
-- sha256 is the digest of what the engine read, if it read to the end. For a file that is not clean,
-- "where" lists the members that lead to the part that decided.
CREATE OR REPLACE FUNCTION aid.finish_scans(p_outcomes aid.job_outcome[], p_results jsonb[])
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM aid.record_verdicts(workspace_id, p_outcomes, p_results)
  FROM (SELECT DISTINCT workspace_id
        FROM unnest(p_outcomes)
        WHERE outcome IN ('succeeded', 'exhausted')) AS ended;
END
$$;
