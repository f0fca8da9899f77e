"""Real documents on a clamd with many signatures: AID against that clamd alone, and the baseline.

Usage: documents.py PROGRAM [FOLDER_OF_DOCUMENTS [FOLDER_OF_SIGNATURES]]

Without the folders it generates its own. COMPARE=services, commands or direct runs only that part.
"""

import http.client
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, urlsplit

from clamd_proxy import ClamdProxy
from corpus import generated_documents
from harness import environment, until
from measuring import PATIENCE, cpu_seconds, local_stack
from pairs import PAIRS, interleave, report
from pipelines import KIB, Pipeline, aid_in, baseline_beside
from scanners import Clamd
from signature_set import generated_signatures

CLIENTS = 8
Item = TypeVar("Item")
# What docs/scanning.md has people set.
DOCUMENTED = {"MaxScanSize": "400M", "PCREMatchLimit": 100_000} | dict.fromkeys(
    "StreamMaxLength MaxFileSize PCREMaxFileSize MaxEmbeddedPE MaxHTMLNormalize MaxHTMLNoTags"
    " MaxScriptNormalize MaxZipTypeRcg".split(),
    "100M",
)
# A side that is stopped while its rival runs must not lose its connections.
PATIENT = {"ReadTimeout": 3600, "CommandReadTimeout": 3600}


def ask_at(path: object, *pieces: bytes) -> bytes:
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(str(path))
        for piece in pieces:
            line.sendall(piece)
        return line.recv(KIB)


def scan_at(path: object, body: bytes) -> None:
    """Sends it to whatever speaks clamd's protocol on that socket."""
    reply = ask_at(path, b"zINSTREAM\0" + struct.pack(">I", len(body)), body, bytes(4))
    if not reply.endswith((b"OK\0", b"FOUND\0")):
        sys.exit(f"{path} answered {reply!r}")


@dataclass
class Scanner:
    """One clamd, which every side uses in turn."""

    server: Clamd

    @property
    def settings(self) -> dict[str, str]:
        return {"AID_CLAMD_ADDRESS": str(self.server.socket), "AID_SCAN_IN_WINDOWS": "false"}

    def forget(self) -> None:
        """A reload empties its cache, so that no pass profits from the one before."""
        log, reloaded = self.server.folder / "log", "Activating the newly loaded database"
        before = log.read_text().count(reloaded)
        self.ask(b"zRELOAD\0")
        until(lambda: log.read_text().count(reloaded) > before, PATIENCE)
        # It answers once it has freed the old signatures.
        self.scan(b"a few bytes")

    def ask(self, *pieces: bytes) -> bytes:
        return ask_at(self.server.socket, *pieces)

    def scan(self, body: bytes) -> None:
        scan_at(self.server.socket, body)

    def measure(self, files: int, seconds_taken: Callable[[], float]) -> tuple[float, float]:
        """Files a second, and clamd's milliseconds of CPU for each."""
        self.forget()
        before = cpu_seconds([self.server.pid])
        seconds = seconds_taken()
        return files / seconds, 1000 * (cpu_seconds([self.server.pid]) - before) / files


@contextmanager
def scanner_with(signatures: Path) -> Iterator[Scanner]:
    with tempfile.TemporaryDirectory(prefix="aid-bench-") as root:
        shutil.copytree(signatures, Path(root, "clamd", "signatures"))
        server = Clamd(root, True, **DOCUMENTED, **PATIENT)
        try:
            yield Scanner(server)
        finally:
            server.stop()


def timed(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def share_out(items: list[Item], client: Callable[[Iterator[Item]], object]) -> None:
    waiting = iter(items)
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(lambda _: client(waiting), range(CLIENTS)))


def until_the_last_verdict(pipeline: Pipeline, bodies: list[bytes]) -> float:
    def client(waiting: Iterator[bytes]) -> None:
        connection = pipeline.connect()
        for body in waiting:
            pipeline.upload(connection, body)

    began = time.time()
    share_out(bodies, client)
    count, seconds = pipeline.judged_since(began, ("clean", "malicious", "unscannable"))
    if count != len(bodies):
        sys.exit(f"Only {count} of {len(bodies)} documents got a verdict.")
    return seconds


def compare_services(program: str, scanner: Scanner, bodies: list[bytes]) -> None:
    with (
        local_stack(program, scanner="clamd", **scanner.settings) as stack,
        baseline_beside(stack, CLAMD_SOCKET=str(scanner.server.socket)) as baseline,
    ):
        aid = aid_in(stack)

        def through(running: Pipeline, resting: Pipeline) -> tuple[float, float]:
            running.settle()
            with resting.paused():
                return scanner.measure(len(bodies), lambda: until_the_last_verdict(running, bodies))

        def bare() -> tuple[float, float]:
            def scan_all() -> None:
                share_out(bodies, lambda waiting: list(map(scanner.scan, waiting)))

            aid.settle()
            with aid.paused(), baseline.paused():
                return scanner.measure(len(bodies), lambda: timed(scan_all))

        for pipeline in (aid, baseline):
            until_the_last_verdict(pipeline, bodies[:: len(bodies) // 32 + 1])
        sides = interleave(
            {
                "AID": lambda: through(aid, baseline),
                "bare clamd": bare,
                "baseline": lambda: through(baseline, aid),
            }
        )
    rates = {name: [rate for rate, _ in runs] for name, runs in sides.items()}
    costs = {name: [cost for _, cost in runs] for name, runs in sides.items()}
    for other in ("bare clamd", "baseline"):
        report(f"Documents a second, against {other}", {x: rates[x] for x in ("AID", other)})
    report("clamd's CPU for a document, ms", {x: costs[x] for x in ("AID", "bare clamd")})


def rate_of_command(scanner: Scanner, files: int, *command: Path | str) -> float:
    def run() -> None:
        ran = subprocess.run(command, env=environment(scanner.settings), capture_output=True)
        # Each has a status of its own for having found something.
        if ran.returncode not in (0, 1 if command[0] == "clamdscan" else 3):
            sys.exit(f"{command[0]} has failed: {ran.stderr!r}")

    return scanner.measure(files, lambda: timed(run))[0]


def compare_commands(program: str, scanner: Scanner, folder: Path, files: int) -> None:
    clamdscan = ("clamdscan", f"--config-file={scanner.server.folder}/clamd.conf", "--multiscan")
    sides = {
        "aid scan": lambda: rate_of_command(scanner, files, program, "scan", folder),
        "clamdscan --multiscan": lambda: rate_of_command(scanner, files, *clamdscan, folder),
    }
    report("Documents a second, from a folder", interleave(sides))


def compare_direct(program: str, scanner: Scanner, folder: Path, paths: list[Path]) -> None:
    """The scan call and the proxy against `aid scan`. Each side reads the files from the folder."""
    with ExitStack() as running:
        stack = running.enter_context(local_stack(program, scanner="clamd", **scanner.settings))
        proxy = ClamdProxy(stack.folder, scanner.settings, program=program)
        running.callback(proxy.stop)
        headers = {"Authorization": f"Bearer {stack.described['api_key']}"}

        def call(waiting: Iterator[Path]) -> None:
            connection = http.client.HTTPConnection(urlsplit(stack.url).netloc)
            for path in waiting:
                target = f"/v1/scan?name={quote(path.name)}"
                connection.request("POST", target, path.read_bytes(), headers)
                reply = connection.getresponse()
                if b'"scan":{' not in (said := reply.read()):
                    sys.exit(f"A scan call was answered with {said!r}")

        def stream(waiting: Iterator[Path]) -> None:
            for path in waiting:
                scan_at(proxy.socket, path.read_bytes())

        def rate(client: Callable[[Iterator[Path]], None]) -> float:
            return scanner.measure(len(paths), lambda: timed(lambda: share_out(paths, client)))[0]

        rates = interleave(
            {
                "scan call": lambda: rate(call),
                "aid scan": lambda: rate_of_command(scanner, len(paths), program, "scan", folder),
                "clamd proxy": lambda: rate(stream),
            }
        )
    for way in ("scan call", "clamd proxy"):
        report(f"Documents a second, through the {way}", {x: rates[x] for x in (way, "aid scan")})


def main(program: str, documents: str = "", signatures: str = "") -> None:
    folder = Path(os.path.abspath(documents)) if documents else generated_documents()
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    bodies = [path.read_bytes() for path in paths]
    megabytes = sum(map(len, bodies)) / 1e6
    print(f"{len(bodies)} documents of {megabytes:.0f} MB, in {PAIRS} interleaved rounds.")
    with scanner_with(Path(signatures) if signatures else generated_signatures()) as scanner:
        parts: dict[str, Callable[[], None]] = {
            "services": lambda: compare_services(program, scanner, bodies),
            "commands": lambda: compare_commands(program, scanner, folder, len(paths)),
            "direct": lambda: compare_direct(program, scanner, folder, paths),
        }
        for name in os.environ.get("COMPARE", "").split() or parts:
            parts[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
