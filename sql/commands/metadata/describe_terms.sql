-- Those of the ids that are types, people or tags, with each type's fields and their choices, in
-- their order. A webhook is listed as a term too, since a rule can name one.
CREATE OR REPLACE FUNCTION aid.describe_terms(p_workspace_id uuid, p_ids uuid[]) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
  roots uuid[] := ARRAY(SELECT term_id FROM aid.term WHERE term_id = ANY (p_ids) AND parent_id IS NULL);
  fields uuid[] := ARRAY(SELECT term_id FROM aid.term WHERE parent_id = ANY (roots));
  everything uuid[] :=
    roots || fields || ARRAY(SELECT term_id FROM aid.term WHERE parent_id = ANY (fields));
BEGIN
  RETURN to_jsonb(
    ARRAY(SELECT to_jsonb(term) - '{workspace_id,place,name_key}'::text[]
          FROM aid.term
          WHERE term_id = ANY (everything)
          ORDER BY place, name_key, term_id)
    || ARRAY(SELECT jsonb_build_object('term_id', webhook_id, 'kind', 'webhook', 'name', webhook_id)
             FROM aid.webhook
             WHERE workspace_id = p_workspace_id AND webhook_id = ANY (p_ids)
             ORDER BY webhook_id));
END
$$;
