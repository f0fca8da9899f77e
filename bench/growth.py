"""1,000,000 versions in 10,000 workspaces against 100,000 in 1,000, each on a stack of its own.

Usage: growth.py PROGRAM
"""

import json
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from measuring import HERE, local_stack, psql
from pairs import compare
from pipelines import KIB, Pipeline, aid_in
from stack import Stack

PER_WORKSPACE = 100
ACTIVE = 50
SECONDS = 1.5
LIST, SEARCH = "limit=50", "q=overdue+invoic*&limit=10"
WORKSPACES = """
    INSERT INTO aid.workspace (name) SELECT number FROM generate_series(2, {}) AS number;
    INSERT INTO aid.api_key (workspace_id, key_sha256, label, scopes)
    SELECT workspace_id, sha256(workspace_id::text::bytea), '', '{{read}}' FROM aid.workspace
"""


def calls_a_second(call: Callable[[], None]) -> float:
    began, calls = time.monotonic(), 0
    while time.monotonic() - began < SECONDS:
        call()
        calls += 1
    return calls / (time.monotonic() - began)


@dataclass
class Grown:
    stack: Stack
    aid: Pipeline
    # A workspace's id is its key.
    keys: list[str]
    jobs: list[str]

    @classmethod
    def to(cls, stack: Stack, versions: int) -> "Grown":
        scripts = [f"--file={HERE / name}.sql" for name in ("finished_uploads", "searchable")]
        psql(stack.urls["admin"], "-c", WORKSPACES.format(versions // PER_WORKSPACE))
        psql(stack.urls["admin"], "-v", f"count={versions}", *scripts, "-c", "VACUUM ANALYZE")
        aid = aid_in(stack)
        keys = aid.sql("SELECT workspace_id FROM aid.workspace WHERE name <> 'local'").split()
        random.shuffle(keys)
        jobs = aid.sql("SELECT job_id FROM aid.background_job ORDER BY random() LIMIT 1000").split()
        aid.rate(4 * KIB, seconds=1)
        return cls(stack, aid, keys, jobs)

    def pages_a_second(self, query: str, active: int | None = None) -> float:
        """Of a few workspaces that have been read just before, or of any."""
        connection, keys = self.aid.connect(), self.keys[:active]

        def read_page(key: str) -> None:
            headers = {"Authorization": f"Bearer {key}"}
            connection.request("GET", f"/v1/documents?{query}", headers=headers)
            if not json.load(connection.getresponse())["items"]:
                sys.exit(f"Nothing was found for {query}.")

        for key in keys if active else []:
            read_page(key)
        return calls_a_second(lambda: read_page(random.choice(keys)))

    def explanations_a_second(self) -> float:
        def explain() -> None:
            job = random.choice(self.jobs)
            if "succeeded" not in self.stack.as_operator("job", "explain", job).stdout:
                sys.exit("A job was not explained.")

        return calls_a_second(explain)


MEASURES: dict[str, Callable[[Grown], float]] = {
    f"Lists a second, {ACTIVE} active workspaces": lambda one: one.pages_a_second(LIST, ACTIVE),
    "Lists a second, any workspace": lambda one: one.pages_a_second(LIST),
    f"Searches a second, {ACTIVE} active workspaces": lambda one: one.pages_a_second(
        SEARCH, ACTIVE
    ),
    "Searches a second, any workspace": lambda one: one.pages_a_second(SEARCH),
    "Runs of `aid job explain` a second": Grown.explanations_a_second,
    "Verdicts a second as it grows, 4 KiB": lambda one: one.aid.rate(4 * KIB, seconds=3),
}


def main(program: str) -> None:
    # The rows have no blobs, which a reconciler would report.
    flags = ("--reconcile-every", "0")
    with local_stack(program, *flags) as first, local_stack(program, *flags) as second:
        large, small = Grown.to(first, 1_000_000), Grown.to(second, 100_000)
        for title, measure in MEASURES.items():
            compare(title, {"1,000,000": lambda: measure(large), "100,000": lambda: measure(small)})


if __name__ == "__main__":
    main(sys.argv[1])
