"""Each process under its own login, on a test's own PostgreSQL. Nothing restarts by itself."""

import json
import subprocess
from pathlib import Path

from api_client import Client
from harness import AID, DEVELOPMENT, PATIENCE, WORKERS, aid, environment, until
from servers import free_port

KIND_OF = {login: login.removesuffix("worker").rstrip("_") or "scan" for login in sorted(WORKERS)}
COMMANDS = {
    "api": "api",
    "dispatcher": "dispatcher",
    **{login: f"worker --kind {kind}" for login, kind in KIND_OF.items()},
    "repair": "reconcile --repair --every 1s",
    "orphan_deleter": "reconcile --delete-orphan-blobs --every 2s",
    "maintenance": "maintain",
}
# So that recovery takes seconds.
HASTE = {
    "AID_LEASE": "2s",
    "AID_RETRY_BACKOFF": "50ms",
    "AID_RECOVERY_GRACE": "2s",
    "AID_ORPHAN_GRACE": "3s",
}


class Deployment:
    def __init__(self, folder, postgres, blob_dir=None, **settings):
        self.folder, self.postgres, self.processes = Path(folder), postgres, {}
        self.blob_dir, self.address = blob_dir or self.folder / "blobs", f"127.0.0.1:{free_port()}"
        self.urls = postgres.provision(self.blob_dir, **HASTE)
        self.settings = {
            **{"AID_BLOB_DIR": self.blob_dir, "AID_LISTEN": self.address, **DEVELOPMENT, **HASTE},
            **{"AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1", **settings},
        }

    def start(self, *logins, under=()):
        """Starts these processes, or all, and waits until they serve."""
        for login in logins or COMMANDS:
            with self.log(login).open("w") as log:
                self.processes[login] = subprocess.Popen(
                    [*under, AID, *COMMANDS[login].split()],
                    env=environment(self.settings | {"AID_DATABASE_URL": self.urls[login]}),
                    stdout=log,
                    stderr=log,
                )
        for login in logins or COMMANDS:
            until(lambda: self.assert_running() or '"started"' in self.log(login).read_text())
        return self

    def log(self, login):
        return self.folder / f"{login}.log"

    def assert_running(self):
        for login, process in self.processes.items():
            assert process.poll() is None, self.log(login).read_text()[-2000:]

    def kill(self, login):
        (process := self.processes.pop(login)).kill()
        process.wait(PATIENCE)

    def stop(self):
        for login in list(self.processes):
            self.kill(login)

    def operate(self, *words):
        result = aid(*words, "--json", **self.settings, AID_DATABASE_URL=self.urls["operator"])
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads(result.stdout)

    def new_client(self):
        created = self.operate("workspace", "create", "test")
        return Client(f"http://{self.address}", created["api_key"], created["workspace_id"])

    def sql(self, statement, *parameters):
        return self.postgres.sql(statement, *parameters)

    def check(self):
        assert self.sql("SELECT witness.violations()") == []

    def settle(self):
        """Every job must end, and it must never be long until the next one does."""
        while unfinished := set(self.sql("TABLE witness.unfinished")):
            until(
                lambda: self.assert_running()
                or unfinished - set(self.sql("TABLE witness.unfinished"))
            )
        self.check()
