"""Measures two things in turn, so that a noisy machine disturbs both alike."""

import json
import os
import statistics
from collections.abc import Callable
from typing import TypeVar

from measuring import HERE

PAIRS = int(os.environ.get("PAIRS", "5"))
RESULTS = HERE.parent / "build/bench.json"

Result = TypeVar("Result")
Measure = Callable[[], Result]


def spread(values: list[float], digits: int) -> str:
    picked = (statistics.median(values), min(values), max(values))
    median, least, most = (f"{value:,.{digits}f}" for value in picked)
    return f"{median} ({least} to {most})"


def ratios_of(first: list[float], second: list[float]) -> list[float]:
    return [ours / theirs for ours, theirs in zip(first, second, strict=True)]


def report(title: str, sides: dict[str, list[float]]) -> None:
    """Prints medians with their range, and keeps the figures for the table and the chart."""
    ratios = ratios_of(*sides.values())
    print(title)
    for name, values in sides.items():
        print(f"  {name:22} {spread(values, 0 if min(values) >= 100 else 1)}")
    print(f"  {'ratio':22} {spread(ratios, 2)}", flush=True)
    kept = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    RESULTS.write_text(json.dumps(kept | {title: sides}, indent=1))


def interleave(measures: dict[str, Measure[Result]], pairs: int = PAIRS) -> dict[str, list[Result]]:
    """Each goes first in every other pair."""
    sides: dict[str, list[Result]] = {name: [] for name in measures}
    for pair in range(pairs):
        for name in list(measures)[:: -1 if pair % 2 else 1]:
            sides[name].append(measures[name]())
    return sides


def compare(title: str, measures: dict[str, Measure[float]], pairs: int = PAIRS) -> None:
    report(title, interleave(measures, pairs))
