"""Real processes and a real PostgreSQL, driven as users and operators drive them."""

import http.client
import json
import os
import pwd
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import psycopg

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("PROGRAMS", ROOT / "build"))
AID = PROGRAMS / "aid"
PATIENCE = 60
IS_SANITIZED = "ASAN_OPTIONS" in os.environ
WITNESS = (ROOT / "tests/invariants/witness.sql").read_text()
EICAR = rb"*H+H$!ELIF-TSET-SURIVITNA-DRADNATS-RACIE$}7)CC7)^P(45XZP\4[PA@%P!O5X"[::-1]
DEVELOPMENT = {
    "AID_SCAN_ENGINE": "development",
    "DEPLOYMENT_ENVIRONMENT": "test",
    "ALLOW_UNSAFE_DEVELOPMENT_SCAN_ENGINE": "true",
}
WORKERS = {
    "worker",
    "recheck_worker",
    "text_worker",
    "automation_worker",
    "webhook_worker",
    "erasure_worker",
}
REPORTERS = {"reporter", "repair", "maintenance", "operator", "orphan_deleter", "console"}
LOGINS = sorted({"api", "dispatcher"} | WORKERS | REPORTERS)


def until(condition):
    """Returns the condition's value once it is true."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def environment(settings):
    kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    return {"PATH": os.environ["PATH"], **kept, **{k: str(value) for k, value in settings.items()}}


def aid(*words, **settings):
    return subprocess.run(
        [AID, *words], env=environment(settings), capture_output=True, text=True, timeout=PATIENCE
    )


def rows_of(connection, statement, parameters):
    """Empty for a statement that gives none. Without parameters, a % needs no escape."""
    cursor = connection.execute(statement, parameters or None)
    return cursor.fetchall() if cursor.pgresult.ntuples else []


def as_ordinary_user(folder):
    options = {}
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        options = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    return options


def state_of(task):
    return (task / "stat").read_text().rpartition(") ")[2][0]


def pause(pid):
    """SIGSTOP, which takes a moment to reach every thread."""
    os.kill(pid, signal.SIGSTOP)
    until(lambda: all(state_of(task) == "T" for task in Path(f"/proc/{pid}/task").iterdir()))


def is_running(pid):
    try:
        return state_of(Path(f"/proc/{pid}")) != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.body = response.read()

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def problem(self):
        """The status and the name of the problem's type."""
        assert self.headers["Content-Type"] == "application/problem+json", self.body
        assert self.json["status"] == self.status
        return self.status, self.json["type"].removeprefix("urn:aid:problem:")


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response)


class Client:
    def __init__(self, url, key, workspace=None):
        self.url, self.key, self.workspace = url, key, workspace
        self.address = (urlsplit(url).hostname, urlsplit(url).port)

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(*self.address, timeout=2 * PATIENCE)
        try:
            headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
            connection.request(method, path, body, headers)
            return Reply(connection.getresponse())
        finally:
            connection.close()

    def get(self, path, **headers):
        return self.request(
            "GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )

    def send(self, method, path, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.request(method, path, body if body is None else json.dumps(body), headers)

    def create(self, collection, **body):
        reply = self.send("POST", f"/v1/{collection}", body)
        assert reply.status == 201, reply.body
        return reply.json

    def change(self, path, **body):
        reply = self.send("PATCH", f"/v1/{path}", body)
        assert reply.status == 200, reply.body
        return reply.json

    def items(self, path, **parameters):
        reply = self.get(f"/v1/{path}?{urlencode(parameters)}")
        assert reply.status == 200, reply.body
        return reply.json["items"]

    def document(self, version):
        return self.get(f"/v1/documents/{version['document_id']}").json

    def derived(self, version, what="text"):
        """The answer for a version's text or preview, once that is no longer being made."""
        path = f"/v1/versions/{version['version_id']}/{what}"
        return until(lambda: (reply := self.get(path)).status != 409 and reply)

    def post(self, body=b"harmless", name="a.txt", headers=None, path="/v1/documents", wait=0):
        return self.request(
            "POST", f"{path}?name={quote(name, safe='')}&wait={wait}", body, headers
        )

    def upload(self, *arguments, **options):
        reply = self.post(*arguments, **options)
        assert reply.status == 201, reply.body
        return reply.json

    def scanned(self, *arguments, **options):
        return self.upload(*arguments, wait=PATIENCE, **options)

    def verdict(self, version):
        return self.get(f"/v1/versions/{version['version_id']}?wait={PATIENCE}").json

    def content(self, version, **headers):
        return self.get(f"/v1/versions/{version['version_id']}/content", **headers)

    def connect(self):
        connection = socket.create_connection(self.address, timeout=PATIENCE)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def head_of(self, line, *headers):
        lines = [f"{line} HTTP/1.1", "Host: aid", f"Authorization: Bearer {self.key}", *headers]
        return "\r\n".join(lines).encode() + b"\r\n\r\n"

    def begin(self, line, *headers):
        """A connection on which only the head of a request has been sent."""
        connection = self.connect()
        connection.sendall(self.head_of(line, *headers))
        return connection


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


def fetch(url):
    reply = Client(url, "").get(urlsplit(url).path)
    return reply.status, reply.body.decode()


def outcome(version):
    return version["security_status"], version["reason"]


def children_of(pid):
    children = []
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(FileNotFoundError, ProcessLookupError):
            if (path / "stat").read_text().rpartition(") ")[2].split()[1] == str(pid):
                children.append(int(path.name))
    return children
