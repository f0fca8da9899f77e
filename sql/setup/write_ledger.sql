INSERT INTO aid.schema_migration (name, checksum)
VALUES ($1, $2)
ON CONFLICT (name) DO UPDATE
SET checksum = excluded.checksum,
    applied_at = now();
