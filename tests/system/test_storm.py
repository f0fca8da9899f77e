"""Signals and a crash of the database, under load. `./dev kill` does far more of the same."""

from contextlib import ExitStack, closing

import pytest
from harness import until
from storm import VICTIMS, deploy


@pytest.fixture
def storm(folder):
    with ExitStack() as cleanup:
        yield deploy(folder, cleanup)


def test_each_process_is_killed(storm):
    for login in VICTIMS:
        storm.kill(login)
    assert storm.load.verify()["clean"] and storm.load.interruptions


def test_processes_are_stopped_past_their_leases(storm):
    for login in ("api", "dispatcher", "worker", "webhook_worker"):
        storm.stall(login)
    assert storm.load.verify()["clean"]


def test_database_crashes_and_connections_are_cut(storm):
    for _ in range(2):
        storm.crash_database()
        storm.cut_connections()
    assert storm.load.verify()["clean"]
    assert (
        "automatic recovery in progress" in (storm.deployment.postgres.folder / "log").read_text()
    )


def test_no_process_gives_up_while_the_database_is_away(storm):
    deployment = storm.deployment
    deployment.kill("orphan_deleter")
    with closing(deployment.postgres.connect()) as admin:
        # Its first deletion waits here for the crash.
        admin.execute("BEGIN; LOCK aid.orphan_deletion")
        deployment.start("orphan_deleter")
        storm.load.advance(5)
        deployment.postgres.stop()
    until(lambda: "orphans_kept" in deployment.log("orphan_deleter"))
    deployment.postgres.start()
    assert storm.load.verify()["clean"]
    deployment.assert_running()
