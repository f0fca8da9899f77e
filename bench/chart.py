"""Draws the ratios that the last benchmarks have left in build/bench.json.

Usage: chart.py > docs/performance.svg
"""

import json
import statistics
from html import escape

from pairs import RESULTS, ratios_of

SHOWN = (
    "Verdicts a second, 4 KiB",
    "Verdicts a second, 64 KiB",
    "Verdicts a second, 8 MiB",
    "Idle upload to verdict, ms",
    "Resident MiB, 4 KiB",
    "Resident MiB, 64 KiB",
    "Resident MiB, 8 MiB",
    "Jobs a second without uploads",
)
WIDTH, LEFT, TOP, ROW, UNIT = 820, 240, 44, 30, 190


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def row(top: int, title: str, ours: list[float], theirs: list[float]) -> list[str]:
    ratios = ratios_of(ours, theirs)
    median = statistics.median(ratios)
    is_a_rate = "a second" in title
    colour, outcome = ("#2a7ab0", "better") if (median >= 1) == is_a_rate else ("#c8701e", "worse")
    least, most = (LEFT + UNIT * pick(ratios) for pick in (min, max))
    return [
        text(LEFT - 10, top + 15, title, "end"),
        f'<rect x="{LEFT}" y="{top}" width="{UNIT * median:.0f}" height="20" fill="{colour}"/>',
        f'<path d="M{least:.0f} {top + 10}H{most:.0f}" stroke="#222" stroke-width="2"/>',
        text(max(most, LEFT + UNIT) + 8, top + 15, f"{median:.2f}×, {outcome}"),
    ]


def main() -> None:
    results = json.loads(RESULTS.read_text())
    bottom = TOP + ROW * len(SHOWN)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 26}"'
        ' font-family="sans-serif" font-size="14" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(12, 24, "AID divided by the baseline: the median pair, and the range"),
    ]
    for place, title in enumerate(SHOWN):
        lines += row(TOP + ROW * place, title, results[title]["AID"], results[title]["baseline"])
    lines += [
        f'<path d="M{LEFT + UNIT} {TOP - 6}V{bottom}" stroke="#222" stroke-dasharray="3"/>',
        text(LEFT + UNIT, bottom + 16, "the baseline", "middle"),
        "</svg>",
    ]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
