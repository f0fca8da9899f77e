"""A peer that goes silent is given up, and one that is only slow is waited for."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import aid, outcome, until
from proxy import Proxy
from psycopg.conninfo import make_conninfo
from stack import Stack
from wire import Wire

CLEAN = ("clean", None)


@pytest.fixture
def wired(folder, running, postgres):
    """A deployment that reaches its database through a wire."""
    deployment, wire = Stack.deploy(folder, postgres), running(Wire(postgres.port))
    for login in ("api", "dispatcher", "worker", "reporter"):
        deployment.urls[login] = make_conninfo(deployment.urls[login], port=wire.port)
    return running(deployment), wire


def test_silent_database_connections_cost_one_request_at_most(wired):
    deployment, wire = wired
    deployment.settings["AID_LOG_LEVEL"] = "debug"
    client = deployment.start("worker", "dispatcher", "api").new_client()
    with ThreadPoolExecutor(16) as threads:
        list(threads.map(lambda _: client.get("/v1/documents"), range(200)))

    wire.silence()
    assert [client.get("/v1/documents").status for _ in range(9)][1:] == [200] * 8
    assert outcome(client.scanned()) == CLEAN
    for login in ("api", "dispatcher", "worker"):
        until(lambda: "listener_disconnected" in deployment.log(login))

    wire.hang()
    assert client.get("/readyz").problem == (503, "database-unavailable")
    wire.restore()
    until(lambda: client.get("/readyz").status == 200)


def test_a_report_waits_for_a_busy_database_and_not_for_a_silent_one(wired):
    """Its deadline is a minute away, so only the question whether the server works can end it."""
    deployment, wire = wired
    deployment.sql(
        "CREATE OR REPLACE FUNCTION aid.list_kinds() RETURNS TABLE (kind text)"
        " LANGUAGE sql AS $$SELECT 'scan' FROM pg_sleep(4.5)$$"
    )
    settings = deployment.settings | {"AID_DATABASE_URL": deployment.urls["reporter"]}
    assert aid("reconcile", **settings).returncode == 0

    for fault in (wire.silence, wire.hang):
        sleepers = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        until(lambda: not deployment.sql(sleepers))
        with ThreadPoolExecutor() as threads:
            report = threads.submit(aid, "reconcile", **settings)
            until(lambda: deployment.sql(sleepers))
            fault()
        assert "the connection has gone silent" in report.result().stderr


def test_silent_connections_to_the_cloud_cost_no_upload(start, azurite, running):
    blobs, queues = running(Wire(azurite.blob_port)), running(Wire(azurite.queue_port))
    settings = azurite.settings(blob_port=blobs.port, queue_port=queues.port)
    stack = start(settings | {"AID_MAX_ATTEMPTS": 1, "AID_RECONCILE_EVERY": 0}, cloud=azurite)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: stack.client.scanned(), range(8)))
    blobs.silence(), queues.silence()
    assert outcome(stack.client.scanned()) == CLEAN

    blobs.hang()
    assert stack.client.post().problem == (503, "blob-store-unavailable")
    stack.await_log("api", "Azure Blob Storage: it does not answer")
    blobs.restore()


def test_a_store_that_is_slow_to_answer_is_waited_for(start, azurite, running):
    def slowly(call, forward):
        time.sleep(5)
        return forward(call)

    proxy = running(Proxy(azurite.blob_port))
    stack = start(azurite.settings(blob_port=proxy.port), cloud=azurite)
    proxy.inject("^PUT", slowly, 6)
    version = stack.client.scanned(b"slow")
    assert (outcome(version), stack.client.content(version).body) == (CLEAN, b"slow")
