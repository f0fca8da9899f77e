-- Removes the terms p_removed, and then stores p_terms, an array of rows of `term`. Those that are
-- not marked "is_new" must exist. The outcome is "saved", "not_found", "name_taken", "too_many",
-- "used_by_rule" or "used_by_document", and after any but the first nothing has changed.
CREATE OR REPLACE FUNCTION aid.save_terms(p_workspace_id uuid, p_terms jsonb, p_removed uuid[])
RETURNS TABLE (outcome text)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  most_of_a_kind CONSTANT integer := 10000;
  root_kind text := p_terms -> 0 ->> 'kind';
  known uuid[] := p_removed || ARRAY(SELECT (term ->> 'term_id')::uuid
                                     FROM jsonb_array_elements(p_terms) AS term
                                     WHERE NOT (term -> 'is_new')::boolean);
BEGIN
  IF NOT aid.lock_workspace(p_workspace_id) THEN
    RETURN QUERY SELECT 'not_found';
    RETURN;
  END IF;

  outcome := CASE
    WHEN (SELECT count(*) FROM aid.term WHERE term_id = ANY (known)) < cardinality(known)
      THEN 'not_found'
    WHEN EXISTS (SELECT FROM aid.rule WHERE workspace_id = p_workspace_id AND uses && p_removed)
      THEN 'used_by_rule'
    WHEN (p_terms -> 0 -> 'is_new')::boolean
     AND jsonb_array_length(jsonb_path_query_array(p_terms, '$[*] ? (@.parent_id == null)'))
         + (SELECT count(*) FROM aid.term WHERE workspace_id = p_workspace_id AND kind = root_kind)
         > most_of_a_kind
      THEN 'too_many'
    ELSE 'saved'
  END;

  IF outcome = 'saved' THEN
    DELETE FROM aid.term WHERE term_id = ANY (p_removed);

    INSERT INTO aid.term (term_id, workspace_id, kind, parent_id, place, name, name_key, value_kind)
    SELECT term_id, p_workspace_id, kind, parent_id, place, name, name_key, value_kind
    FROM jsonb_populate_recordset(NULL::aid.term, p_terms)
    ON CONFLICT ON CONSTRAINT term_pkey
    DO UPDATE SET place = excluded.place, name = excluded.name, name_key = excluded.name_key;
  END IF;
  RETURN NEXT;
EXCEPTION
  WHEN unique_violation THEN RETURN QUERY SELECT 'name_taken';
  WHEN foreign_key_violation THEN RETURN QUERY SELECT 'used_by_document';
END
$$;

GRANT EXECUTE ON FUNCTION aid.save_terms TO aid_api;
