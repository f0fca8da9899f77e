SELECT name, checksum
FROM aid.schema_migration
ORDER BY name COLLATE "C";
