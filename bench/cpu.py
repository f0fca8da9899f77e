"""Where the machine's CPU time goes for each file, under the load of speed.py.

Usage: cpu.py PROGRAM
"""

import os
import sys
from pathlib import Path

from harness import children_of
from measuring import cpu_seconds
from pairs import spread
from pipelines import KIB, Pipeline
from speed import both, in_turn

SIZES = {"4 KiB": 4 * KIB, "64 KiB": 64 * KIB}


def seconds_by_part(pipeline: Pipeline, postgres: int) -> dict[str, float]:
    launchers = [pid for pid in pipeline.working if pid not in pipeline.processes]
    parts = {
        "confined children": cpu_seconds(launchers),
        "service": cpu_seconds(pipeline.processes),
        "PostgreSQL": cpu_seconds([*children_of(postgres), postgres]),
    }
    machine = [
        int(ticks) / os.sysconf("SC_CLK_TCK")
        for ticks in Path("/proc/stat").read_text().split()[1:9]
    ]
    idle = machine[3] + machine[4]
    return parts | {"wrk and the rest": sum(machine) - idle - sum(parts.values()), "idle": idle}


def costs_of_a_file(pipeline: Pipeline, postgres: int, size: int) -> dict[str, float]:
    pipeline.settle()
    before = seconds_by_part(pipeline, postgres)
    count, span = pipeline.judged_under_load(size)
    after = seconds_by_part(pipeline, postgres)
    costs = {part: (after[part] - before[part]) * 1e6 / count for part in after}
    return costs | {"(files a second)": count / span}


def main(program: str) -> None:
    for label, size in SIZES.items():
        with both(program, size) as (stack, aid, baseline):
            postgres = stack.described["pids"]["postgres"]
            sides = in_turn(aid, baseline, lambda one: costs_of_a_file(one, postgres, size))
        for name, runs in sides.items():
            print(f"Microseconds for each file, {name}, {label}")
            for part in runs[0]:
                print(f"  {part:22} {spread([costs[part] for costs in runs], 0)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
