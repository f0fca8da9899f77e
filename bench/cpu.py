"""Where the machine's CPU time goes for each file, under the load of speed.py.

Usage: cpu.py PROGRAM
"""

import os
import sys
import time
from collections import defaultdict
from pathlib import Path

from pairs import PAIRS, spread
from pipelines import KIB, SECONDS, Pipeline, children_of
from speed import both

SIZES = {"4 KiB": 4 * KIB, "64 KiB": 64 * KIB}
MICROSECONDS_A_TICK = 1e6 / os.sysconf("SC_CLK_TCK")


def ticks_of(pids: list[int]) -> int:
    """With those of their children that have ended."""
    ticks = 0
    for pid in pids:
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except (FileNotFoundError, ProcessLookupError):
            continue
        ticks += sum(map(int, fields[11:15]))
    return ticks


def ticks_by_part(pipeline: Pipeline, postgres: int) -> dict[str, int]:
    launchers = [pid for pid in pipeline.working if pid not in pipeline.processes]
    parts = {
        "confined children": ticks_of(launchers),
        "service": ticks_of(pipeline.processes),
        "PostgreSQL": ticks_of([*children_of(postgres), postgres]),
    }
    machine = [int(field) for field in Path("/proc/stat").read_text().split()[1:9]]
    idle = machine[3] + machine[4]
    return parts | {"wrk and the rest": sum(machine) - idle - sum(parts.values()), "idle": idle}


def costs_of_a_file(pipeline: Pipeline, postgres: int, size: int) -> dict[str, float]:
    pipeline.settle()
    before, began = ticks_by_part(pipeline, postgres), time.time()
    pipeline.load(size, SECONDS)
    count, span = pipeline.judged_since(began)
    after = ticks_by_part(pipeline, postgres)
    costs = {part: (after[part] - before[part]) * MICROSECONDS_A_TICK / count for part in after}
    return costs | {"(files a second)": count / span}


def main(program: str) -> None:
    for label, size in SIZES.items():
        with both(program, size) as (stack, aid, baseline):
            postgres = stack.described["pids"]["postgres"]
            runs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
            for _ in range(PAIRS):
                for name, running, resting in (("AID", aid, baseline), ("baseline", baseline, aid)):
                    with resting.paused():
                        for part, cost in costs_of_a_file(running, postgres, size).items():
                            runs[name][part].append(cost)
        for name, parts in runs.items():
            print(f"Microseconds for each file, {name}, {label}")
            for part, costs in parts.items():
                print(f"  {part:22} {spread(costs, 0)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
