"""Each part down, and hung, as the console, `/readyz`, `aid doctor` and `aid job explain` tell it.

Nobody uploads before the console has turned red."""

import json
import signal
from contextlib import contextmanager

import pytest
from api_client import fetch
from browser import Browser
from harness import aid, children_of, stopped, until
from wire import Wire

# With no grace, a waiting job is a finding at once.
IMPATIENT = {"AID_RECOVERY_GRACE": "0"}


class Watch:
    """The console of a stack, open in Chromium."""

    def __init__(self, browser, stack):
        self.browser, self.stack = browser, stack
        browser.get(stack.described["console_url"])
        self.is_well()

    def is_well(self):
        self.browser.one("#health.good", "All is well")

    def shows(self, cause, step):
        self.browser.one("#health.bad", cause)
        self.browser.one("#health p", cause, step)

    def readiness(self, process):
        url = self.stack.described["metrics_urls"][process]
        return fetch(url.replace("metrics", "readyz"))[0]

    def explain(self, version):
        return self.stack.operate("job", "explain", version["version_id"])["items"][0]

    def doctor_blames(self, *words, **settings):
        result = aid("doctor", "--json", *words, **settings)
        checks = json.loads(result.stdout)["checks"]
        return " ".join(check["detail"] for check in checks if check["status"] == "failed")


@pytest.fixture
def watch(folder, running):
    browser = running(Browser(folder))
    yield lambda stack: Watch(browser, stack)
    assert browser.complaints() == []


@contextmanager
def moved_away(path):
    away = path.rename(path.with_name("away"))
    yield
    away.rename(path)


def test_the_scanner_and_the_folders(start_on, clamd, watch):
    stack = start_on(clamd.address, **IMPATIENT)
    scanned = stack.client.scanned()
    console = watch(stack)

    clamd.stop()
    console.shows("The scanner cannot be reached", "Start the scanner")
    # The recheck worker may have been the first to notice.
    until(lambda: console.readiness("worker") == 503)
    assert stack.is_ready()
    # A doctor that has none of the worker's settings still learns it.
    assert "scanner_unavailable" in console.doctor_blames(AID_DATABASE_URL=stack.urls["reporter"])
    waiting = stack.client.upload()
    console.browser.one("#findings", "The scanner cannot be reached")
    console.browser.keep_picture("console-outage")
    assert (
        "repair" not in console.browser.one("#findings").text + console.browser.one("#health").text
    )
    until(lambda: "scanner_unavailable" in console.explain(waiting)["why"])
    explained = console.explain(waiting)
    assert explained["next_step"].startswith("Start the scanner")
    clamd.start()
    console.is_well()

    with stopped(clamd.process.pid):
        console.shows("The scanner does not answer", "Restart the scanner")
        until(lambda: console.readiness("worker") == 503)
    console.is_well()

    with moved_away(stack.folder / "scratch"):
        console.shows("The scratch space is gone", "AID_SCRATCH_DIR")
    with moved_away(stack.blob_dir):
        console.shows("The blob store is gone", "Mount")
        until(lambda: stack.client.get("/readyz").status == 503)
        assert stack.client.get("/readyz").problem == (503, "blob-store-unavailable")
        assert console.explain(scanned)["state"] == "store_down"
    console.is_well()
    until(lambda: stack.is_ready() and console.readiness("worker") == 200)


def test_the_processes_and_the_database(start, watch):
    stack = start()
    console = watch(stack)

    with stopped(*map(stack.pid, ["worker", "dispatcher", "text_worker"])):
        for command in ("worker", "dispatcher", "worker --kind text"):
            console.shows(f'"aid {command}" on', "Restart it")
        assert '"aid worker" on' in console.doctor_blames("--data-dir", stack.folder)
        waiting = stack.client.upload()
        until(lambda: console.explain(waiting)["state"] == "dispatcher_stalled")
    console.is_well()

    with stopped(stack.pid("console")):
        console.shows("The console does not answer", "Restart the console")
    console.is_well()

    # The postmaster first, so that it starts no further backend.
    with stopped(stack.pid("postgres")), stopped(*children_of(stack.pid("postgres"))):
        console.shows("The database is down or does not answer", "Start PostgreSQL")
    console.is_well()

    # Its supervisor would start them again.
    with stopped(stack.supervisor.pid):
        stack.signal("api", signal.SIGTERM)
        console.shows('No "aid api" is running', "Start it")
        stack.signal("postgres", signal.SIGINT)
        console.shows("The database is down or does not answer", "Start PostgreSQL")
    console.is_well()


def test_the_cloud_store_and_queue(start, azurite, running, watch):
    blobs, queues = running(Wire(azurite.blob_port)), running(Wire(azurite.queue_port))
    stack = start(azurite.settings(blob_port=blobs.port, queue_port=queues.port), cloud=azurite)
    console = watch(stack)

    for blobs_fail, queues_fail in [(blobs.hang, queues.hang), (blobs.stop, queues.stop)]:
        blobs.restore(), queues.restore()
        console.is_well()
        blobs_fail(), queues_fail()
        console.shows("The blob store is gone or does not answer", "start the blob store")
        console.shows("The queue is down or does not answer", "fix the queue")
        until(lambda: not stack.is_ready())
        until(lambda: console.readiness("worker") == console.readiness("webhook_worker") == 503)


def test_a_queue_that_hangs_inside_the_database(stack, client):
    def troubles():
        return aid("doctor", AID_DATABASE_URL=stack.urls["reporter"]).stdout

    faults = "SELECT FROM aid.process_health WHERE faults = '{queue_unavailable}'"
    with stack.login("admin") as admin, admin.transaction():
        admin.execute("LOCK aid.queue_message IN EXCLUSIVE MODE")
        until(lambda: stack.sql(faults))
        until(lambda: "The queue is down or does not answer" in troubles())
    until(lambda: not stack.sql(faults))


@pytest.mark.parametrize("state", ["blob_missing", "blob_altered"])
def test_a_clean_version_without_its_bytes_is_explained_as_such(stack, client, state):
    version = client.scanned()
    (blob,) = stack.blobs(client)
    blob.unlink() if state == "blob_missing" else blob.write_bytes(b"cut")
    (explained,) = stack.operate("job", "explain", version["version_id"])["items"]
    assert explained["state"] == state
    assert f"copy {blob.relative_to(stack.blob_dir)} back" in explained["next_step"]

    blind = aid("job", "explain", version["version_id"], AID_DATABASE_URL=stack.urls["reporter"])
    assert "is not known: AID_BLOB_DIR is not set" in blind.stdout
