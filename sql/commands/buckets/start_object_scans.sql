-- The after_claim hook of the kind "bucket". An object that is gone, or no longer guarded, has no
-- subject. One that is blocked only needs its tag, unless an operator has retried its job.
CREATE OR REPLACE FUNCTION aid.start_object_scans(p_outcomes aid.job_outcome[]) RETURNS jsonb[]
LANGUAGE plpgsql AS $$
DECLARE
  subjects jsonb[] := array_fill(NULL::jsonb, ARRAY[cardinality(p_outcomes)]);
  claim aid.job_outcome;
BEGIN
  PERFORM aid.finish_object_scans(p_outcomes, NULL);

  FOR claim IN SELECT * FROM unnest(p_outcomes) WHERE outcome IN ('granted', 'granted_again') LOOP
    PERFORM aid.enter_workspace(claim.workspace_id);

    subjects[claim.place] := (
      SELECT jsonb_build_object(
               'object', aid.describe_object(object) - 'scan',
               'tags', tags,
               'wants_scan', security_status IN ('pending', 'clean')
                 OR (SELECT is_repeat FROM aid.background_job WHERE job_id = claim.job_id))
             -- As in a recheck of a version, a type that has been denied since stays released.
             || CASE security_status
                  WHEN 'clean' THEN jsonb_build_object('max_pixels', policy -> 'max_pixels')
                  ELSE policy
                END
      FROM aid.bucket_object AS object
      JOIN aid.bucket USING (bucket_id),
           aid.read_workspace(claim.workspace_id)
      WHERE subject_id = claim.subject_id AND removed_at IS NULL);
  END LOOP;
  RETURN subjects;
END
$$;
