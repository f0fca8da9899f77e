"""The SQL commands by themselves: one PostgreSQL, the real logins, and no process of AID."""

import tempfile
from pathlib import Path

import pytest
from actors import Tenant
from database import Database
from postgres import Postgres


@pytest.fixture(scope="session")
def database():
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        # Nothing here outlives a crash, and a deadlock should show at once.
        server = Postgres(root, fsync="off", deadlock_timeout="20ms", track_functions="pl")
        try:
            db = Database(server.provision(Path(root) / "blobs"))
            db.own, db.other = Tenant(db), Tenant(db)
            db.keep("empty")
            db.own.fill()
            db.other.fill()
            db.send_messages("aid-scan", ["a message"], login="dispatcher")
            db.keep("filled")
            yield db
        finally:
            server.stop()


@pytest.fixture
def db(database):
    """With two empty workspaces. The checker has the last word on each test."""
    database.restore("empty")
    yield database
    assert database.is_tampered or database.violations() == []


@pytest.fixture
def filled(db):
    db.restore("filled")
    return db


@pytest.fixture
def own(db):
    return db.own


@pytest.fixture
def other(db):
    return db.other
