"""An `aid local` for the length of one benchmark."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PATIENCE = 600


def psql(url: str, *words: str) -> str:
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", *words, url]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("The benchmark has waited in vain.")
        time.sleep(0.3)


def peak_mib(pid: int) -> float:
    peak = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(peak[0]) / 1024


@dataclass
class Stack:
    program: str
    folder: str
    pid: int
    described: dict[str, Any]

    @property
    def database(self) -> str:
        return str(self.described["database_urls"]["admin"])

    def operate(self, *words: str) -> str:
        command = [self.program, *words, "--data-dir", self.folder]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def local_stack(program: str, *flags: str, scanner: str = "development") -> Iterator[Stack]:
    command = [program, "local", "--scanner", scanner, "--port", "0", *flags]
    with tempfile.TemporaryDirectory(prefix="aid-bench-") as folder, subprocess.Popen(
        [*command, "--data-dir", folder], stdout=subprocess.PIPE
    ) as process:
        try:
            # If it does not get ready, it has said why.
            if not process.stdout or not process.stdout.readline():
                sys.exit(1)
            described = json.loads(Path(folder, "local.json").read_text())
            yield Stack(program, folder, process.pid, described)
        finally:
            process.terminate()
