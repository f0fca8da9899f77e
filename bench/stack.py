"""An `aid local` for the length of one benchmark."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Stack:
    folder: str
    pid: int
    described: dict[str, Any]


def peak_mib(pid: int) -> float:
    peak = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(peak[0]) / 1024


@contextmanager
def local_stack(program: str, *flags: str) -> Iterator[Stack]:
    command = [program, "local", "--scanner", "development", "--port", "0", *flags]
    with tempfile.TemporaryDirectory(prefix="aid-bench-") as folder, subprocess.Popen(
        [*command, "--data-dir", folder], stdout=subprocess.PIPE
    ) as process:
        try:
            # If it does not get ready, it has said why.
            if not process.stdout or not process.stdout.readline():
                sys.exit(1)
            yield Stack(folder, process.pid, json.loads(Path(folder, "local.json").read_text()))
        finally:
            process.terminate()
