-- Returns the statements that give login $1 the password verifier $2 and the role $3.
SELECT format('%s ROLE %I LOGIN PASSWORD %L; GRANT %I TO %I',
              CASE WHEN to_regrole(quote_ident($1)) IS NULL THEN 'CREATE' ELSE 'ALTER' END,
              $1, $2::text, $3::text, $1) AS statements;
