"""From the schema before each migration, with awkward work in it, to the end of every job."""

import hashlib
import subprocess
from pathlib import Path

import pytest
from api_client import Client
from deployment import Deployment
from harness import PROGRAMS, ROOT, environment
from load import Load
from postgres import Postgres

MIGRATIONS = sorted((ROOT / "sql/migrations").iterdir())
KEY, CONTENT = "aid_" + "a" * 64, b"from before the upgrade"
# How the scan of each of old_states.sql must end: its job, its attempts and its verdict.
ENDS = {
    "waiting": ("succeeded", 1, "clean"),
    "half dispatched": ("succeeded", 1, "clean"),
    "claimed by a dead dispatcher": ("succeeded", 1, "clean"),
    "wake-up lost": ("succeeded", 1, "clean"),
    "in backoff": ("succeeded", 3, "clean"),
    "running": ("succeeded", 2, "clean"),
    "expired": ("succeeded", 2, "clean"),
    "expired in its last attempt": ("needs_attention", 5, "failed"),
    "exhausted": ("needs_attention", 5, "failed"),
    "done": ("succeeded", 1, "clean"),
}


@pytest.fixture
def postgres(folder, running):
    return running(Postgres(folder, fsync="off"))


def migrate_until(admin, migration):
    for script in ("begin_migration", "roles", "ledger"):
        admin.execute((ROOT / f"sql/setup/{script}.sql").read_text())
    for earlier in MIGRATIONS[: MIGRATIONS.index(migration)]:
        admin.execute(earlier.read_text())
        checksum = hashlib.sha256(earlier.read_bytes()).hexdigest()
        admin.execute("INSERT INTO aid.schema_migration VALUES (%s, %s)", [earlier.name, checksum])
    if migration.name.startswith("0014"):
        for signature in Path(__file__).with_name("earlier_commands.txt").open():
            if not signature.startswith("#"):
                stub = "LANGUAGE plpgsql SET jit = off AS 'BEGIN END'"
                admin.execute(f"CREATE FUNCTION aid.{signature} {stub}")
    admin.execute("COMMIT")


@pytest.mark.parametrize("migration", MIGRATIONS, ids=lambda path: path.stem)
def test_old_states_end_after_the_upgrade(folder, running, postgres, migration):
    with postgres.connect() as admin:
        migrate_until(admin, migration)
        admin.execute(Path(__file__).with_name("old_states.sql").read_text())
        admin.execute("CALL old.populate(%s, %s)", [KEY.encode(), CONTENT])
    old = postgres.sql("SELECT state, version_id::text, workspace_id::text FROM old.stored")
    for _, blob, workspace in old:
        (path := folder / "blobs" / workspace / blob[:6] / blob).parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_bytes(CONTENT)
    jobs = "SELECT job_id, attempts FROM aid.background_job"
    before = dict(postgres.sql(jobs)) if old else {}

    # Without grace, repair sends duplicates. One can wait out a lease, and hides a loss till then.
    deployment = running(Deployment(folder, postgres, AID_RECOVERY_GRACE="0", AID_LEASE="20s"))
    assert dict(postgres.sql(jobs)) == before, "the upgrade charges and refunds nothing"
    deployment.check()
    deployment.start().settle()

    has_key = migration != MIGRATIONS[0]
    client = Client(f"http://{deployment.address}", KEY) if has_key else deployment.new_client()
    assert client.content(client.scanned()).status == 200
    assert {state for state, *_ in old} == (set(ENDS) if migration.name > "0004" else set())
    for state, version, _ in old:
        ((*job,),) = postgres.sql(
            "SELECT status, attempts FROM aid.background_job"
            " WHERE version_id = %s AND kind = 'scan'",
            version,
        )
        assert (*job, client.verdict({"version_id": version})["security_status"]) == ENDS[state]
        assert (client.content({"version_id": version}).body == CONTENT) == ("clean" in ENDS[state])
    assert not postgres.sql(
        "SELECT kind, correlation_id, last_error FROM aid.background_job"
        " WHERE status <> 'succeeded' AND correlation_id !~ 'exhausted|last attempt'"
        " AND last_error <> 'nothing_to_send'"
    )


# In the opposite order to that in which commands take the tables.
NEXT_MIGRATION = """
ALTER TABLE aid.domain_event_outbox ADD {0} text;
ALTER TABLE aid.background_job ADD {0} text;
UPDATE aid.background_job SET {0} = 'filled';
CREATE INDEX ON aid.background_job ({0});
ALTER TABLE aid.document_version ADD {0} text;
ALTER TABLE aid.workspace ADD {0} text;
"""


def test_upgrade_under_load_fails_no_request_and_no_job(folder, running, postgres):
    deployment = running(Deployment(folder, postgres, AID_LEASE="60s")).start()
    load, migrations = running(Load(deployment)), []
    for number in range(3):
        migrations += [f"migrations/900{number}.sql", NEXT_MIGRATION.format(f"added_{number}")]
        load.advance(15)
        subprocess.run(
            [PROGRAMS / "aid_next_release", postgres.url(), *migrations],
            env=environment({}),
            check=True,
        )
    load.advance(10)
    assert set(load.verify()) == {"clean", "malicious", "deleted"}
    assert postgres.sql("SELECT FROM aid.schema_migration WHERE name = '9002.sql'")
    assert load.interruptions == [] and "deadlock" not in (postgres.folder / "log").read_text()
