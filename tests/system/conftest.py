import shutil
import signal
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")
from harness import Stack  # noqa: E402
from scanners import Clamd  # noqa: E402


@pytest.fixture(scope="module")
def stack():
    """One stack for the tests of a file, which each work in a workspace of their own."""
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        shared = Stack(root, {"AID_MAX_UPLOAD_SIZE": "4MiB"})
        yield shared
        assert shared.stop() == 0


@pytest.fixture
def client(stack):
    return stack.new_client()


@pytest.fixture
def paused_worker(stack):
    """Keeps uploads pending. Call it to let the worker go on."""
    stack.pause("worker")
    yield lambda: stack.signal("worker", signal.SIGCONT)
    stack.signal("worker", signal.SIGCONT)


@pytest.fixture
def folder():
    path = Path(tempfile.mkdtemp(prefix="aid-test-"))
    yield path
    shutil.rmtree(path)


@pytest.fixture
def start(folder):
    """Starts stacks for one test, which may break them."""
    stacks = []

    def start_stack(settings=None, data_dir=folder / "data", **options):
        stacks.append(Stack(data_dir, settings, **options))
        return stacks[-1]

    yield start_stack
    for started in stacks:
        started.stop()


@pytest.fixture
def running():
    """Stops the servers that it is given when the test ends."""
    servers = []

    def keep(server):
        servers.append(server)
        return server

    yield keep
    for server in servers:
        server.stop()


@pytest.fixture
def clamd(folder, running):
    return running(Clamd(folder))


@pytest.fixture
def start_on(start):
    """Starts a stack on an outside scanner. The small limit keeps the probes quick."""

    def start_stack(address, **settings):
        engine = "icap" if str(address).startswith("icap:") else "clamd"
        name = "AID_ICAP_URL" if engine == "icap" else "AID_CLAMD_ADDRESS"
        quick = {"AID_MAX_SCAN_SIZE": "8MiB", "AID_RETRY_BACKOFF": "10ms"}
        return start({name: address, **quick, **settings}, scanner=engine)

    return start_stack
