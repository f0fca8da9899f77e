"""Times `aid reconcile` over 10,000 and 100,000 blobs, and prints its peak resident memory.

Usage: reconcile.py PROGRAM
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measuring import HERE, local_stack, psql
from stack import Stack

BUDGET_MIB = 64
# Ten times the blobs, with room for noise.
BUDGET_RATIO = 12
RUNS = 5


def grow(stack: Stack, count: int) -> None:
    """Adds blobs: nine in ten of finished uploads, and the rest orphans."""
    uploads = ["-v", f"count={count * 9 // 10}", f"--file={HERE}/finished_uploads.sql"]
    orphans = f"SELECT aid.new_id() FROM generate_series(1, {count // 10})"
    listing = ["-c", "VACUUM ANALYZE", "-c", f"SELECT id FROM upload UNION ALL {orphans}"]
    for blob in psql(stack.urls["admin"], *uploads, *listing).split():
        path = Path(stack.described["blob_dir"], stack.described["workspace_id"], blob[:6], blob)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"x")
        os.utime(path, (0, 0))


def measure(program: str, folder: Path, blobs: int) -> tuple[float, float]:
    began = time.monotonic()
    # A child's own peak would include that of this interpreter, from before its exec.
    command = [
        "/usr/bin/time",
        "-qf",
        "%M",
        program,
        "reconcile",
        "--json",
        "--data-dir",
        str(folder),
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    seconds = time.monotonic() - began
    report = json.loads(result.stdout)
    found = {
        name: check["count"] for name, check in report["checks"].items() if check["count"] != 0
    }
    if report["blobs"]["total"] != blobs or found != {"orphan_blobs": blobs // 10}:
        sys.exit(f"The report is wrong: {report}")
    return seconds, int(result.stderr) / 1024


def main(program: str) -> int:
    medians, peaks = [], []
    with local_stack(program, "--reconcile-every", "0") as stack:
        for added, blobs in ((10_000, 10_000), (90_000, 100_000)):
            grow(stack, added)
            times, memory = zip(*[measure(program, stack.folder, blobs) for _ in range(RUNS)])
            medians.append(statistics.median(times))
            peaks.append(max(memory))
            print(
                f"{blobs:7} blobs  median {medians[-1]:.2f} s ({min(times):.2f} to"
                f" {max(times):.2f})  peak resident {peaks[-1]:.1f} MiB"
            )
    print(f"Ten times the blobs took {medians[1] / medians[0]:.1f} times as long.")
    return 1 if max(peaks) > BUDGET_MIB or medians[1] > BUDGET_RATIO * medians[0] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
