"""What the benchmarks share. Their stack is the one that the tests use."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stack import Stack

HERE = Path(__file__).resolve().parent
# What takes long to make is kept here from one run to the next.
WORK = HERE.parent / "build/bench"
PATIENCE = 600


def psql(url: str, *words: str) -> str:
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", *words, url]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def peak_mib(pid: int) -> float:
    peak = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(peak[0]) / 1024


def cpu_seconds(pids: list[int]) -> float:
    """With those of their children that have ended."""
    ticks = 0
    for pid in pids:
        with suppress(FileNotFoundError, ProcessLookupError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


@contextmanager
def local_stack(
    program: str, *flags: str, scanner: str = "development", **settings: str
) -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="aid-bench-") as folder:
        stack = Stack.local(folder, os.environ | settings, program, scanner, flags=flags)
        try:
            yield stack
        finally:
            stack.stop()
