"""AID beside an open transaction, under another workspace's flood, and with nothing to do.

Usage: strain.py PROGRAM
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harness import until
from measuring import PATIENCE, local_stack
from pairs import PAIRS, compare, spread
from pipelines import KIB, Pipeline, aid_in
from stack import Stack

FLOOD = 10_000
OPEN_SECONDS = 60
IDLE_SECONDS = 20


@contextmanager
def open_transaction(database: str) -> Iterator[None]:
    """No row that is replaced or deleted from now on can be cleaned up."""
    with subprocess.Popen(
        ["psql", "-XqAt", database], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as session:
        assert session.stdin and session.stdout
        session.stdin.write("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id();\n")
        session.stdin.flush()
        int(session.stdout.readline())
        yield


def beside_a_transaction(aid: Pipeline) -> float:
    with open_transaction(aid.database):
        began = time.monotonic()
        while time.monotonic() - began < OPEN_SECONDS:
            aid.load(4 * KIB, seconds=3)
            aid.drain()
        return aid.rate(4 * KIB)


def vacuumed(aid: Pipeline) -> float:
    aid.sql("VACUUM")
    return aid.rate(4 * KIB)


def verdicts_ahead(stack: Stack, aid: Pipeline) -> list[float]:
    """For each of some uploads behind a flood, its place among the verdicts after its commit."""
    created = stack.operate("workspace", "create", "quiet")
    quiet = replace(aid, key=created["api_key"])

    def backlog() -> int:
        return int(aid.sql("SELECT count(*) FROM aid.background_job WHERE is_open"))

    stack.operate("job", "pause", "scan")
    while backlog() < FLOOD * 1.5:
        aid.load(4 * KIB, seconds=2)
    stack.operate("job", "resume", "scan")
    # The window takes a second to open fully.
    until(lambda: backlog() < FLOOD * 1.4, PATIENCE)
    connection = quiet.connect()
    while backlog() > FLOOD:
        quiet.upload(connection, bytes(4 * KIB))
        time.sleep(0.2)
    aid.drain()
    places = aid.sql(
        "SELECT (SELECT count(*) FROM aid.document_version"
        "        WHERE scan_finished_at BETWEEN own.created_at AND own.scan_finished_at)"
        f" FROM aid.document_version AS own WHERE workspace_id = '{created['workspace_id']}'"
    )
    return [float(place) for place in places.split()]


def exact_cpu_seconds(pids: list[int]) -> float:
    """An idle process uses too little for the clock ticks that cpu_seconds counts."""
    threads = [task for pid in pids for task in Path(f"/proc/{pid}/task").iterdir()]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in threads) / 1e9


def print_idle_cpu(aid: Pipeline) -> None:
    aid.rate(4 * KIB, seconds=1)
    backends = aid.sql("SELECT pid FROM pg_stat_activity WHERE usename LIKE 'aid%login'").split()
    groups = {"its processes": aid.processes, "their backends": [int(pid) for pid in backends]}
    before = {name: exact_cpu_seconds(pids) for name, pids in groups.items()}
    time.sleep(IDLE_SECONDS)
    print("Idle, as a share of one core")
    for name, pids in groups.items():
        print(
            f"  {name:22} {(exact_cpu_seconds(pids) - before[name]) / IDLE_SECONDS:.2%}", flush=True
        )


def main(program: str) -> None:
    with local_stack(program) as stack:
        aid = aid_in(stack)
        print_idle_cpu(aid)
        places = verdicts_ahead(stack, aid)
        print(f"Place among the next verdicts, of {len(places)} uploads behind {FLOOD:,} or more")
        print(f"  {spread(places, 0)}", flush=True)
        compare(
            f"Verdicts a second after {OPEN_SECONDS} s of load, 4 KiB",
            {"open transaction": lambda: beside_a_transaction(aid), "none": lambda: vacuumed(aid)},
            pairs=min(PAIRS, 3),
        )


if __name__ == "__main__":
    main(sys.argv[1])
