-- What a scan or recheck worker is told with each outcome of a claim. Only a grant has a subject, so
-- a worker learns where a blob is only from its own claim.
CREATE OR REPLACE FUNCTION aid.describe_scan_subjects(
  p_outcomes aid.job_outcome[], p_with_policy boolean)
RETURNS jsonb[]
LANGUAGE plpgsql AS $$
DECLARE
  subjects jsonb[] := array_fill(NULL::jsonb, ARRAY[cardinality(p_outcomes)]);
  entered uuid;
  policy jsonb;
  granted record;
BEGIN
  FOR entered IN
    SELECT DISTINCT workspace_id
    FROM unnest(p_outcomes)
    WHERE outcome IN ('granted', 'granted_again')
  LOOP
    PERFORM aid.enter_workspace(entered);
    policy := (aid.read_workspace(entered)).policy;
    IF NOT p_with_policy THEN
      policy := jsonb_build_object('max_pixels', policy -> 'max_pixels');
    END IF;

    FOR granted IN
      SELECT place,
             (SELECT jsonb_build_object(
                       'blob_id', blob_id,
                       'size', size,
                       'name', (SELECT coalesce(uploaded_name, name)
                                FROM aid.version_name
                                WHERE version_id = claim.version_id),
                       'ticket_types', CASE WHEN p_with_policy THEN allowed_types END,
                       'ticket_policy', CASE WHEN p_with_policy THEN ticket_policy END,
                       'password', CASE WHEN policy @> '{"accept_passwords": true}' THEN
                                     (SELECT jsonb_build_object('version_id', version_id,
                                                                'sealed', encode(sealed, 'hex'))
                                      FROM aid.sealed_password
                                      WHERE version_id = claim.version_id)
                                   END)
              FROM aid.document_version
              WHERE version_id = claim.version_id) AS version
      FROM unnest(p_outcomes) AS claim
      WHERE workspace_id = entered AND outcome IN ('granted', 'granted_again')
    LOOP
      subjects[granted.place] := granted.version || policy;
    END LOOP;
  END LOOP;

  RETURN subjects;
END
$$;
