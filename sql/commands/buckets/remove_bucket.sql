-- Stops guarding a prefix at once. Its rows follow by prune_removed_buckets.
CREATE OR REPLACE FUNCTION aid.remove_bucket(p_bucket_id uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  PERFORM aid.enter_background();

  UPDATE aid.bucket SET removed_at = now() WHERE bucket_id = p_bucket_id AND removed_at IS NULL;
END
$$;

GRANT EXECUTE ON FUNCTION aid.remove_bucket TO aid_operator;
