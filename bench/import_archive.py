"""Imports 10,000 and then 100,000 small files, beside live uploads in the same workspace.

Usage: import_archive.py PROGRAM
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from measuring import local_stack
from stack import Stack

# For ten times the files.
BUDGET_GROWTH_MIB = 4
BUDGET_LIVE_SECONDS = 2


def live_upload(stack: Stack) -> float:
    """The seconds from an upload to its verdict."""
    request = urllib.request.Request(
        stack.url + "/v1/documents?name=live.txt&wait=60",
        b"somebody waits for this",
        {"Authorization": "Bearer " + stack.described["api_key"]},
    )
    began = time.monotonic()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        if json.load(reply)["security_status"] != "clean":
            sys.exit("A live upload got no verdict.")
    return time.monotonic() - began


def measure(program: str, stack: Stack, files: int) -> tuple[float, float]:
    """The import's peak resident memory in MiB, and the slowest live upload."""
    with tempfile.TemporaryDirectory(prefix="aid-bench-") as archive:
        for number in range(files):
            Path(archive, f"{files}-{number}.txt").write_text(f"File {number}.\n" * 50)
        command = ["/usr/bin/time", "-qf", "%M %e", program, "import", archive, "--json"]
        live = []
        with subprocess.Popen(
            [*command, "--data-dir", stack.folder], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            while process.poll() is None:
                live.append(live_upload(stack))
                time.sleep(0.2)
            tally, measured = process.communicate()
    if json.loads(tally)["verdicts"] != {"clean": files}:
        sys.exit(f"Not every file was imported: {tally!r} {measured!r}")
    kib, seconds = map(float, measured.split())
    print(
        f"{files:>7,} files: {seconds:.0f} s, {kib / 1024:.1f} MiB. {len(live)} live uploads: "
        f"median {statistics.median(live) * 1000:.0f} ms, slowest {max(live) * 1000:.0f} ms."
    )
    return kib / 1024, max(live)


def main(program: str) -> None:
    with local_stack(program) as stack:
        small, _ = measure(program, stack, 10_000)
        large, slowest = measure(program, stack, 100_000)
    if large - small > BUDGET_GROWTH_MIB or slowest > BUDGET_LIVE_SECONDS:
        sys.exit("That is over the budget.")


if __name__ == "__main__":
    main(sys.argv[1])
