"""The fixtures that need no database."""

import shutil
import tempfile
from pathlib import Path

import pytest
from scanners import Clamd


@pytest.fixture
def folder():
    path = Path(tempfile.mkdtemp(prefix="aid-test-"))
    yield path
    shutil.rmtree(path)


@pytest.fixture
def running(folder):
    """Stops the servers that it is given when the test ends."""
    servers = []

    def keep(server):
        servers.append(server)
        return server

    yield keep
    for server in reversed(servers):
        server.stop()


@pytest.fixture
def clamd(folder, running):
    return running(Clamd(folder))
