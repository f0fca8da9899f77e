"""AID and the baseline, on one PostgreSQL and one disk, behind the same few measures."""

import http.client
import os
import random
import re
import signal
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from harness import children_of, until
from measuring import HERE, PATIENCE, psql
from stack import Stack

KIB = 1 << 10
MIB = 1 << 20
CONNECTIONS = 32
SECONDS = 6
TOOLS = HERE.parent / "build/tools"


@dataclass
class Pipeline:
    url: str
    key: str
    folder: Path
    database: str
    # A query with the columns created_at, judged_at and status.
    versions: str
    # A query that is true once no work is left.
    is_drained: str
    # The processes that take a file from its upload to its verdict, and all of them.
    working: list[int]
    processes: list[int]
    # The MiB that the former hold late in each load: their summed RSS, and PSS.
    resident: list[float] = field(default_factory=list)
    proportional: list[float] = field(default_factory=list)

    def sql(self, statement: str) -> str:
        return psql(self.database, "-c", statement)

    def drain(self) -> None:
        """The database polls, since a new psql each time would take from what is measured."""
        loop = f"WHILE NOT ({self.is_drained}) LOOP PERFORM pg_sleep(0.05); COMMIT; END LOOP"
        patience = f"SET statement_timeout = '{PATIENCE}s'"
        psql(self.database, "-c", patience, "-c", f"DO $$ BEGIN {loop}; END $$")

    def settle(self) -> None:
        """No run pays for the writes of the one before."""
        self.drain()
        self.sql("CHECKPOINT")
        os.sync()

    def load(self, size: int, seconds: int) -> None:
        body = self.folder / "body"
        body.write_bytes(random.Random(size).randbytes(size))
        options = [f"-c{CONNECTIONS}", "-t1", f"-d{seconds}s", "--timeout=60s"]
        with subprocess.Popen(
            ["wrk", *options, "-s", str(HERE / "upload.lua"), self.url],
            env=os.environ | {"BODY": str(body), "KEY": self.key},
            stdout=subprocess.PIPE,
            text=True,
        ) as wrk:
            time.sleep(seconds * 0.8)
            self.resident.append(self.mib_of("Rss"))
            self.proportional.append(self.mib_of("Pss"))
            report = wrk.communicate()[0]
        if wrk.returncode != 0 or "Non-2xx" in report or "Socket errors" in report:
            sys.exit(f"Some uploads failed:\n{report}")

    def judged_since(
        self, began: float, expected: tuple[str, ...] = ("clean",)
    ) -> tuple[int, float]:
        """How many files there were, and the seconds until the last one had its verdict."""
        self.drain()
        # An upload that wrk has hung up on may commit even now, and is left out.
        count, as_expected, last = self.sql(
            f"SELECT count(*), count(*) FILTER (WHERE status = ANY (ARRAY{list(expected)})),"
            f" extract(epoch FROM max(judged_at)) FROM ({self.versions}) AS version"
            f" WHERE created_at >= to_timestamp({began}) AND judged_at IS NOT NULL"
        ).split("|")
        if count == "0" or count != as_expected:
            sys.exit(f"Only {as_expected} of {count} uploads ended {' or '.join(expected)}.")
        return int(count), float(last) - began

    def judged_under_load(self, size: int, seconds: int = SECONDS) -> tuple[int, float]:
        began = time.time()
        self.load(size, seconds)
        return self.judged_since(began)

    def rate(self, size: int, seconds: int = SECONDS) -> float:
        self.settle()
        count, span = self.judged_under_load(size, seconds)
        return count / span

    def upload(self, connection: http.client.HTTPConnection, body: bytes) -> None:
        target = urlsplit(self.url)
        headers = {"Authorization": f"Bearer {self.key}"}
        connection.request("POST", f"{target.path}?{target.query}", body, headers)
        reply = connection.getresponse()
        reply.read()
        if reply.status != 201:
            sys.exit(f"An upload was answered with {reply.status}.")

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(urlsplit(self.url).netloc)

    def idle_milliseconds(self, size: int, uploads: int = 60) -> float:
        """The median from a request's first byte to the time that its verdict records."""
        self.settle()
        connection, body, starts = self.connect(), random.Random(size).randbytes(size), []
        for _ in range(uploads):
            starts.append(time.time())
            self.upload(connection, body)
            time.sleep(0.05)
        self.drain()
        ends = self.sql(
            f"SELECT extract(epoch FROM judged_at) FROM ({self.versions}) AS version"
            f" WHERE created_at >= to_timestamp({starts[0]}) ORDER BY created_at"
        ).split()
        spans = [float(end) - start for start, end in zip(starts, ends, strict=True)]
        return statistics.median(spans) * 1000

    def mib_of(self, measure: str) -> float:
        rollups = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in self.working)
        return sum(map(int, re.findall(rf"^{measure}: +(\d+) kB", rollups, re.MULTILINE))) / KIB

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keeps its polling from taking anything from the other."""
        for pid in self.processes:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in self.processes:
                os.kill(pid, signal.SIGCONT)


def aid_in(stack: Stack) -> Pipeline:
    pids = stack.described["pids"]
    return Pipeline(
        url=stack.url + "/v1/documents?name=invoice.pdf",
        key=stack.described["api_key"],
        folder=stack.folder,
        database=stack.urls["admin"],
        versions="SELECT created_at, scan_finished_at AS judged_at, security_status AS status"
        " FROM aid.document_version",
        is_drained="SELECT NOT EXISTS (SELECT FROM aid.background_job WHERE is_open)",
        working=[pids["api"], pids["dispatcher"], pids["worker"], *children_of(pids["worker"])],
        processes=[pid for name, pid in pids.items() if name not in ("postgres", "clamd")],
    )


@contextmanager
def baseline_beside(stack: Stack, **settings: str) -> Iterator[Pipeline]:
    folder = Path(stack.folder, "baseline")
    folder.mkdir()
    psql(stack.urls["admin"], "-c", "CREATE DATABASE baseline")
    database = urlsplit(stack.urls["admin"])._replace(path="/baseline").geturl()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings |= {"DATABASE_URL": database, "BLOB_DIR": str(folder), "PORT": str(port)}
    settings |= {"UV_THREADPOOL_SIZE": "32", "PATH": f"{TOOLS}/node/bin:{os.environ['PATH']}"}
    command = ["node", str(TOOLS / "baseline/pipeline.mjs")]

    def listens() -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    subprocess.run([*command, "setup"], env=os.environ | settings, check=True)
    with ExitStack() as running:
        pids = []
        for role in ("api", "worker"):
            process = subprocess.Popen([*command, role], env=os.environ | settings)
            running.enter_context(process)
            running.callback(process.kill)
            pids.append(process.pid)
        until(listens)
        yield Pipeline(
            url=f"http://127.0.0.1:{port}/",
            key="none",
            folder=folder,
            database=database,
            versions="SELECT created_at, scanned_at AS judged_at, status FROM version",
            is_drained="SELECT NOT EXISTS (SELECT FROM graphile_worker._private_jobs)",
            working=pids,
            processes=pids,
        )
