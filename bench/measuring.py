"""What the benchmarks share. Their stack is the one that the tests use."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def local_stack(program: str, *flags: str, scanner: str = "development") -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="aid-bench-") as folder:
        stack = Stack.local(folder, os.environ, program, scanner, flags=flags)
        try:
            yield stack
        finally:
            stack.stop()
