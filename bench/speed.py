"""Upload to verdict, beside the pipeline that a team would assemble from Node and graphile-worker.

Usage: speed.py PROGRAM
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from measuring import local_stack
from pairs import PAIRS, Result, interleave, report
from pipelines import KIB, MIB, Pipeline, aid_in, baseline_beside
from stack import Stack

SIZES = {"4 KiB": 4 * KIB, "64 KiB": 64 * KIB, "8 MiB": 8 * MIB}
NO_OP_JOBS = 30_000


@contextmanager
def both(program: str, size: int) -> Iterator[tuple[Stack, Pipeline, Pipeline]]:
    """New ones, with their plans made and their JavaScript compiled."""
    with local_stack(program) as stack, baseline_beside(stack) as baseline:
        aid = aid_in(stack)
        if aid.sql("SELECT current_setting('fsync'), current_setting('synchronous_commit')") != (
            "on|on"
        ):
            sys.exit("This PostgreSQL is not durable.")
        for pipeline in (aid, baseline):
            pipeline.rate(size, seconds=3)
        yield stack, aid, baseline


def in_turn(
    aid: Pipeline, baseline: Pipeline, measure: Callable[[Pipeline], Result]
) -> dict[str, list[Result]]:
    def alone(running: Pipeline, resting: Pipeline) -> Result:
        with resting.paused():
            return measure(running)

    return interleave(
        {"AID": lambda: alone(aid, baseline), "baseline": lambda: alone(baseline, aid)}
    )


def scans_a_second(stack: Stack, aid: Pipeline) -> float:
    """Each still opens and hashes a file, and writes a verdict and a fact."""
    aid.settle()
    stack.operate("job", "pause", "scan")
    began = time.time()
    aid.load(16, seconds=2)
    resumed = time.time()
    stack.operate("job", "resume", "scan")
    count, span = aid.judged_since(began)
    first = aid.sql(
        f"SELECT extract(epoch FROM min(judged_at)) FROM ({aid.versions}) AS version"
        f" WHERE judged_at > to_timestamp({resumed})"
    )
    return count / (began + span - float(first))


def no_ops_a_second(baseline: Pipeline) -> float:
    baseline.settle()
    baseline.sql(
        "SELECT count(*) FROM graphile_worker.add_jobs(ARRAY("
        " SELECT ROW('nothing', '{}', NULL, NULL, NULL, NULL, NULL, NULL)::graphile_worker.job_spec"
        f" FROM generate_series(1, {NO_OP_JOBS})))"
    )
    began = time.monotonic()
    baseline.drain()
    return NO_OP_JOBS / (time.monotonic() - began)


def main(program: str) -> None:
    print(f"Medians of {PAIRS} interleaved pairs, with the least and the most.")
    for label, size in SIZES.items():
        with both(program, size) as (_, aid, baseline):
            rates = in_turn(aid, baseline, lambda one: one.rate(size))
            report(f"Verdicts a second, {label}", rates)
            sides = {"AID": aid, "baseline": baseline}
            report(f"Resident MiB, {label}", {x: sides[x].resident[1:] for x in sides})
            report(
                f"The same with shared pages counted once, {label}",
                {x: sides[x].proportional[1:] for x in sides},
            )

    with both(program, 64 * KIB) as (stack, aid, baseline):
        waits = in_turn(aid, baseline, lambda one: one.idle_milliseconds(64 * KIB))
        report("Idle upload to verdict, ms", waits)
        rates = in_turn(
            aid,
            baseline,
            lambda one: scans_a_second(stack, aid) if one is aid else no_ops_a_second(baseline),
        )
        report("Jobs a second without uploads", rates)


if __name__ == "__main__":
    main(sys.argv[1])
