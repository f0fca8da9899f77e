-- The clock and the ids of a simulated database. The simulation migrates it with these in place of
-- PostgreSQL's own functions, so the product has no way to take another clock.
CREATE SCHEMA sim;
CREATE UNLOGGED SEQUENCE sim.ids;
GRANT USAGE ON SCHEMA sim TO PUBLIC;
GRANT USAGE ON SEQUENCE sim.ids TO PUBLIC;

CREATE FUNCTION sim.moment() RETURNS timestamptz
LANGUAGE sql STABLE
RETURN timestamptz 'epoch' + current_setting('sim.milliseconds')::bigint * interval '1 millisecond';

CREATE FUNCTION sim.next_uuid() RETURNS uuid
LANGUAGE sql VOLATILE
RETURN md5(nextval('sim.ids')::text)::uuid;
