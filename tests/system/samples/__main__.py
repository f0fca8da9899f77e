"""Writes each small sample into a folder, as seeds for the fuzzer."""

import sys
from pathlib import Path

from . import PROSE, WRAPPINGS

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, wrap in WRAPPINGS.items():
    if len(body := wrap(PROSE[:2100])) <= 64 << 10:
        (folder / name).write_bytes(body)
