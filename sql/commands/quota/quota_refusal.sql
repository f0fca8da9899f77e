-- The outcome of an upload that passes these limits, or NULL. What will not pass by itself comes first.
CREATE OR REPLACE FUNCTION aid.quota_refusal(p_bytes boolean, p_files boolean, p_backlog boolean)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN CASE
           WHEN p_bytes   THEN 'storage_quota_exceeded'
           WHEN p_files   THEN 'file_quota_exceeded'
           WHEN p_backlog THEN 'backlog_full'
         END;
END
$$;
