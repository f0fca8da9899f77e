"""Measures two things in turn, so that a noisy machine disturbs both alike."""

import json
import os
import statistics
from collections.abc import Callable

from stack import HERE

PAIRS = int(os.environ.get("PAIRS", "5"))
RESULTS = HERE.parent / "build/bench.json"

Measure = Callable[[], float]


def spread(values: list[float], digits: int) -> str:
    picked = (statistics.median(values), min(values), max(values))
    median, least, most = (f"{value:,.{digits}f}" for value in picked)
    return f"{median} ({least} to {most})"


def report(title: str, sides: dict[str, list[float]]) -> None:
    """Prints medians with their range, and keeps the figures for the chart."""
    first, second = sides.values()
    ratios = [ours / theirs for ours, theirs in zip(first, second, strict=True)]
    print(title)
    for name, values in sides.items():
        print(f"  {name:22} {spread(values, 0 if min(values) >= 100 else 1)}")
    print(f"  {'ratio':22} {spread(ratios, 2)}", flush=True)
    kept = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    RESULTS.write_text(json.dumps(kept | {title: sides}, indent=1))


def compare(title: str, measures: dict[str, Measure], pairs: int = PAIRS) -> None:
    """Each goes first in every other pair."""
    sides: dict[str, list[float]] = {name: [] for name in measures}
    for pair in range(pairs):
        for name in list(measures)[:: -1 if pair % 2 else 1]:
            sides[name].append(measures[name]())
    report(title, sides)
