"""Real processes and a real PostgreSQL, driven as operators drive them."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from api_client import Client, fetch
from harness import AID, PATIENCE, WITNESS, aid, environment, pause, rows_of, until


class Stack:
    """An `aid local`."""

    def __init__(
        self, folder, settings=None, program=AID, scanner="development", cloud=None, **options
    ):
        self.folder, self.cloud = Path(folder), cloud
        self.process = subprocess.Popen(
            [program, "local", "--scanner", scanner, "--port", "0", "--data-dir", folder],
            env=environment(settings or {}),
            stdout=subprocess.PIPE,
            **options,
        )
        assert b"is ready" in self.process.stdout.readline()
        described = self.described
        self.urls = described["database_urls"]
        self.blob_dir = Path(described["blob_dir"])
        self.client = Client(described["url"], described["api_key"], described["workspace_id"])

    @property
    def described(self):
        return json.loads((self.folder / "local.json").read_text())

    def pid(self, name):
        return self.described["pids"][name]

    def signal(self, name, number):
        os.kill(self.pid(name), number)

    def pause(self, name):
        pause(self.pid(name))

    def kill_and_await_restart(self, name):
        old = self.pid(name)
        os.kill(old, signal.SIGKILL)
        until(lambda: self.pid(name) != old)

    def stop(self):
        self.process.terminate()
        self.process.stdout.close()
        return self.process.wait(PATIENCE)

    def operate(self, *words):
        result = aid(*words, "--data-dir", self.folder, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def new_client(self, name="test"):
        created = self.operate("workspace", "create", name)
        return Client(self.client.url, created["api_key"], created["workspace_id"])

    def login(self, name):
        return psycopg.connect(self.urls[name], autocommit=True)

    def sql(self, statement, *parameters):
        with self.login("admin") as connection:
            return rows_of(connection, statement, parameters)

    def violations(self):
        """What the checker finds, if the test has left the database running."""
        with suppress(psycopg.OperationalError), self.login("admin") as admin:
            with admin.transaction(force_rollback=True):
                admin.execute(WITNESS)
                return admin.execute("SELECT witness.violations()").fetchall()

    def job(self, version):
        return self.sql(
            "SELECT status, attempts FROM aid.background_job WHERE version_id = %s",
            version["version_id"],
        )[0]

    def jobs(self, client, kind):
        return self.sql(
            "SELECT status, attempts, last_error FROM aid.background_job"
            " WHERE workspace_id = %s AND kind = %s ORDER BY created_at, job_id",
            client.workspace,
            kind,
        )

    def settle(self, client):
        """Waits until every job of a workspace has ended."""
        unfinished = (
            "SELECT FROM aid.background_job WHERE workspace_id = %s AND finished_at IS NULL"
        )
        until(lambda: not self.sql(unfinished, client.workspace))

    def withdraw(self, version):
        """Does what a recheck does that finds a threat."""
        self.sql(
            "SELECT aid.enter_workspace(workspace_id), aid.place_hold(version_id, '{}', 'test')"
            " FROM aid.document_version WHERE version_id = %s",
            version["version_id"],
        )

    @contextmanager
    def frozen(self, name):
        self.pause(name)
        try:
            yield
        finally:
            self.signal(name, signal.SIGCONT)

    def blobs(self, client):
        if self.cloud:
            return self.cloud.blobs(client.workspace)
        return [path for path in (self.blob_dir / client.workspace).rglob("*") if path.is_file()]

    def unfinished_blobs(self, client):
        """The files that the API has open in a workspace. They have no name until whole."""
        paths = []
        for link in Path(f"/proc/{self.pid('api')}/fd").iterdir():
            with suppress(FileNotFoundError):  # It was closed after the listing.
                paths.append(os.readlink(link))
        return [path for path in paths if client.workspace in path or self.is_spool(path)]

    def is_spool(self, path):
        return self.cloud and "/#" in path  # As /proc names a file without a name.

    def holds_nothing_of(self, client):
        rows = self.sql(
            "SELECT FROM aid.document WHERE workspace_id = %s"
            " UNION ALL SELECT FROM aid.background_job WHERE workspace_id = %s",
            *[client.workspace] * 2,
        )
        return not (rows or self.blobs(client) or self.unfinished_blobs(client))

    def log(self, name):
        return (self.folder / "logs" / f"{name}.log").read_text()

    def await_log(self, name, text):
        until(lambda: text in self.log(name))

    def metric(self, name, process="worker"):
        _, page = fetch(self.described["metrics_urls"][process])
        found = re.search(rf"^{re.escape(name)} (\S+)$", page, re.MULTILINE)
        return found and float(found[1])

    def is_ready(self):
        with suppress(OSError):
            return self.client.get("/readyz").status == 200

    def reconcile(self, *flags):
        result = aid("reconcile", *flags, "--data-dir", self.folder, "--json")
        assert result.returncode in (0, 3), result.stderr
        return result.returncode, json.loads(result.stdout)
