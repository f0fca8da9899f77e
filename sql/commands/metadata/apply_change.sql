-- The one way that metadata changes, for a person's edit and a rule's step alike. Says whether
-- anything is different now. The caller holds the document, and advances its revision.
--
--   {"action": "set_type" | "assign", "term_id": ID or null}
--   {"action": "add_tag", "term_id": ID}
--   {"action": "keep_tags", "term_ids": [ID, ...]}
--   {"action": "set_field", "term_id": ID, "value": VALUE or null, "value_term_id": ID or null}
--   {"action": "rename", "value": NAME}
CREATE OR REPLACE FUNCTION aid.apply_change(
  p_workspace_id uuid, p_document_id uuid, p_version_id uuid, p_change jsonb)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  action text := p_change ->> 'action';
  wanted aid.document_term;
  removed bigint;
BEGIN
  IF action = 'rename' THEN
    UPDATE aid.version_name
    SET name = p_change ->> 'value', uploaded_name = coalesce(uploaded_name, name)
    WHERE version_id = p_version_id AND name <> p_change ->> 'value';
    IF NOT FOUND THEN
      RETURN false;
    END IF;
    PERFORM aid.refresh_listing(p_workspace_id, p_document_id);
    RETURN true;
  END IF;

  wanted.document_id := p_document_id;
  wanted.workspace_id := p_workspace_id;
  wanted.term_id := p_change ->> 'term_id';
  wanted.kind := CASE action
                   WHEN 'set_type'  THEN 'type'
                   WHEN 'assign'    THEN 'person'
                   WHEN 'set_field' THEN 'field'
                   ELSE                  'tag'
                 END;
  IF action = 'set_field' THEN
    wanted.value_term_id := p_change ->> 'value_term_id';
    wanted.value := CASE WHEN wanted.value_term_id IS NULL THEN nullif(p_change -> 'value', 'null') END;
  END IF;

  IF wanted.term_id IS NOT NULL AND NOT EXISTS (
    SELECT
    FROM aid.term
    WHERE term_id = wanted.term_id AND kind = wanted.kind
      AND (kind <> 'field' OR parent_id = (SELECT term_id
                                           FROM aid.document_term
                                           WHERE document_id = p_document_id AND kind = 'type'))
  ) THEN
    RAISE foreign_key_violation USING MESSAGE = 'a change names a term that does not fit';
  END IF;

  IF EXISTS (SELECT
             FROM aid.document_term AS own
             WHERE document_id = p_document_id AND term_id = wanted.term_id
               AND own IS NOT DISTINCT FROM wanted) THEN
    RETURN false;
  END IF;

  DELETE FROM aid.document_term
  WHERE document_id = p_document_id
    AND CASE action
          WHEN 'set_type'  THEN kind IN ('type', 'field')
          WHEN 'assign'    THEN kind = 'person'
          WHEN 'set_field' THEN term_id = wanted.term_id
          WHEN 'keep_tags' THEN kind = 'tag' AND NOT p_change -> 'term_ids' ? term_id::text
        END;
  GET DIAGNOSTICS removed = ROW_COUNT;

  INSERT INTO aid.document_term
  SELECT (wanted).*
  WHERE wanted.term_id IS NOT NULL
    AND (wanted.kind <> 'field' OR num_nonnulls(wanted.value, wanted.value_term_id) > 0);
  RETURN FOUND OR removed > 0;
END
$$;
