-- Fails, with its name, if a hook or a table that a job kind names does not exist. Otherwise the
-- kind's first job would be the one to find out.
SELECT ('aid.' || quote_ident(after_claim) || '(aid.job_outcome[])')::regprocedure,
       ('aid.' || quote_ident(before_finish) || '(uuid[], uuid[], jsonb[], text[])')::regprocedure,
       ('aid.' || quote_ident(after_finish) || '(aid.job_outcome[], jsonb[])')::regprocedure,
       ('aid.' || quote_ident(result_table))::regclass,
       ('aid.' || quote_ident(subject_table))::regclass
FROM aid.job_kind;
