"""Upload to verdict on a real clamd, against that clamd alone on the same files.

Usage: scanner.py PROGRAM [SIGNATURE_FOLDER]

Without a folder clamd gets one harmless signature. That is the fastest that it can be, and so the
worst case for AID.
"""

import itertools
import os
import random
import socket
import struct
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import local_stack
from pairs import compare, spread
from pipelines import KIB, MIB, SECONDS, Pipeline, aid_in

SIZES = {"64 KiB": 64 * KIB, "1 MiB": MIB}
# As many as a worker has.
CONNECTIONS = 8
SERIAL_NUMBERS = itertools.count()


def scan_until(address: str, body: bytes, end: float) -> int:
    scanned = 0
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(address)
        line.sendall(b"zIDSESSION\0")
        while time.monotonic() < end:
            line.sendall(b"zINSTREAM\0" + struct.pack(">I", len(body)))
            line.sendall(memoryview(body)[:-32])
            line.sendall(b"%032d" % next(SERIAL_NUMBERS) + bytes(4))
            if not (reply := line.recv(KIB)).endswith(b"stream: OK\0"):
                sys.exit(f"clamd answered {reply!r}")
            scanned += 1
    return scanned


def bare_rate(aid: Pipeline, address: str, size: int) -> float:
    aid.settle()
    body, began = random.Random(size).randbytes(size), time.monotonic()
    with aid.paused(), ThreadPoolExecutor(CONNECTIONS) as pool:
        counts = pool.map(lambda _: scan_until(address, body, began + SECONDS), range(CONNECTIONS))
        return sum(counts) / (time.monotonic() - began)


def main(program: str, signatures: str = "") -> None:
    with tempfile.TemporaryDirectory(prefix="aid-bench-") as own:
        os.chmod(own, 0o755)
        Path(own, "marker.ndb").write_text(f"Harmless.Marker:0:*:{b'a harmless marker'.hex()}\n")
        with local_stack(
            program, "--clamd-signatures", signatures or own, scanner="clamd"
        ) as stack:
            aid, address = aid_in(stack), stack.described["settings"]["AID_CLAMD_ADDRESS"]
            for label, size in SIZES.items():
                aid.rate(size, 1, "unique.lua")
                compare(
                    f"Files a second on clamd, {label}",
                    {
                        "AID": lambda: aid.rate(size, 3, "unique.lua"),
                        "bare clamd": lambda: bare_rate(aid, address, size),
                    },
                )
            print(f"Resident MiB  {spread(aid.resident, 1)}")
            print(f"The same with shared pages counted once  {spread(aid.proportional, 1)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
