"""Catches a confined child at its work."""

import bz2
from pathlib import Path

from harness import children_of, pause, until
from samples import PROSE

# Takes seconds to unpack as far as the limit.
SLOW = bz2.compress(PROSE * 120) * 1000


def launcher_of(process, name="aid-inspector"):
    children = children_of(process)
    (launcher,) = [pid for pid in children if Path(f"/proc/{pid}/comm").read_text().strip() == name]
    return launcher


def frozen_child(process, send):
    """Stops the child that `process` starts for the file that `send` sends, and returns its id."""
    known = set(children_of(launcher_of(process)))
    send()
    (child,) = until(lambda: set(children_of(launcher_of(process))) - known)
    until(lambda: "Seccomp:\t2" in Path(f"/proc/{child}/status").read_text())
    pause(child)
    return child
