"""A small file's wait beside a workspace that floods with the most expensive legal files.

Usage: sharing.py PROGRAM
"""

import io
import json
import os
import random
import signal
import statistics
import sys
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread

from contents import prose, saved, scanned_page
from documents import Scanner, scanner_with
from harness import children_of, until
from measuring import PATIENCE, local_stack
from PIL import Image
from pipelines import KIB, MIB, Pipeline, aid_in
from signature_set import generated_signatures
from stack import Stack

BUDGET_MIB = 1024
# More than a worker's slots and the dispatcher's window together.
FLOOD = 120
UPLOADS = 150


def zip_of(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return packed.getvalue()


def each_its_own(body: bytes) -> Callable[[int], bytes]:
    return lambda number: body + b"%d" % number


def large_archive() -> bytes:
    text = prose(random.Random(1), 3000).encode()[: 16 * KIB] * (4 * KIB + KIB // 4)
    return zip_of({f"{i}.txt": b"%d" % i + text for i in range(3)})


def many_members(number: int) -> bytes:
    return zip_of({f"{i}.txt": b"member %d of archive %d" % (i, number) for i in range(9000)})


def scans_for_ocr() -> Callable[[int], bytes]:
    first, *others = (scanned_page(random.Random(page)) for page in range(20))
    return each_its_own(saved(first, "PDF", save_all=True, append_images=others, resolution=150))


def call(pipeline: Pipeline, method: str, path: str, body: bytes = b"") -> tuple[int, bytes]:
    connection = pipeline.connect()
    connection.request(method, path, body, {"Authorization": f"Bearer {pipeline.key}"})
    reply = connection.getresponse()
    return reply.status, reply.read()


def milliseconds_for(quiet: Pipeline, note: bytes, wants_text: bool) -> float:
    time.sleep(random.uniform(0.01, 0.05))
    began = time.monotonic()
    version = json.loads(call(quiet, "POST", "/v1/documents?name=a.txt&wait=600", note)[1])
    if version["security_status"] != "clean":
        sys.exit(f"A note ended {version['security_status']}.")
    while wants_text and call(quiet, "GET", f"/v1/versions/{version['version_id']}/text")[0] == 409:
        time.sleep(0.005)
    return 1000 * (time.monotonic() - began)


def anonymous_mib(pid: int) -> float:
    with suppress(FileNotFoundError, ProcessLookupError):
        _, resident, of_files, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
        return (resident - of_files) * 4 * KIB / MIB
    return 0


class MemoryWatch(Thread):
    """The most that a worker's children and clamd together hold above their size at rest."""

    def __init__(self, worker: int, clamd: int) -> None:
        super().__init__()
        self.at_rest = {pid: anonymous_mib(pid) for pid in (clamd, *children_of(worker))}
        self.clamd, self.peak, self.is_over = clamd, 0.0, Event()

    def run(self) -> None:
        while not self.is_over.wait(0.1):
            held = sum(
                max(0, anonymous_mib(pid) - at_rest)
                for parent, at_rest in self.at_rest.items()
                for pid in ([parent] if parent == self.clamd else children_of(parent))
            )
            self.peak = max(self.peak, held)


def measure(
    title: str, stack: Stack, scanner: Scanner, flood: Callable[[int], bytes], kind: str
) -> None:
    loud, chance, wants_text = aid_in(stack), random.Random(title), kind == "text"
    quiet = replace(loud, key=stack.operate("workspace", "create", "quiet")["api_key"])
    for workspace in (loud, quiet) if wants_text else ():
        call(workspace, "PATCH", "/v1/workspace", b'{"extract_text": true}')

    def waits() -> list[float]:
        return [
            milliseconds_for(quiet, prose(chance, 600).encode(), wants_text) for _ in range(UPLOADS)
        ]

    def wait_for_a_page() -> float:
        pages = [saved(scanned_page(chance), "JPEG") for _ in range(3 if wants_text else 0)]
        return statistics.median([milliseconds_for(quiet, page, True) for page in pages] or [1])

    def open_jobs(of_kind: str) -> int:
        query = f"SELECT count(*) FROM aid.background_job WHERE is_open AND kind = '{of_kind}'"
        return int(loud.sql(query))

    idle, idle_page = waits(), wait_for_a_page()
    worker = stack.described["pids"]["text_worker" if wants_text else "worker"]
    memory = MemoryWatch(worker, scanner.server.pid)
    stack.operate("job", "pause", kind)
    for number in range(FLOOD // 4 if wants_text else FLOOD):
        call(loud, "POST", "/v1/documents?name=flood", flood(number))
    until(lambda: not wants_text or open_jobs("scan") == 0, PATIENCE)
    stack.operate("job", "resume", kind)
    memory.start()
    flooded, flooded_page = waits(), wait_for_a_page()
    memory.is_over.set()
    memory.join()
    if open_jobs(kind) < 10:
        sys.exit("The flood ended too soon.")
    # Otherwise the stack would stop only once the flood's attempts have ended.
    stack.operate("job", "pause", kind)
    os.kill(worker, signal.SIGKILL)

    medians = [statistics.median(spans) for spans in (flooded, idle)]
    slowest = statistics.quantiles(flooded, n=100)[-1]
    print(
        f"  {title:28} {medians[0]:5.0f} ms, {medians[0] / medians[1]:.1f} times its idle time;"
        f" {slowest:.0f} ms at the 99th percentile; {memory.peak:.0f} MiB",
        flush=True,
    )
    if wants_text:
        print(f"  and a scanned page takes {flooded_page / idle_page:.1f} times its idle time")


def main(program: str) -> None:
    picture = saved(Image.new("RGBA", (8900, 8900), "teal"), "PNG")
    floods: dict[str, tuple[Callable[[int], bytes], str]] = {
        "archives of 200 MiB": (each_its_own(large_archive()), "scan"),
        "archives of 9,000 members": (many_members, "scan"),
        "pictures of 79 megapixels": (each_its_own(picture), "scan"),
        "scans of 20 pages, for text": (scans_for_ocr(), "text"),
    }
    print(
        f"A note's median wait of {UPLOADS}, and the peak of a budget of {BUDGET_MIB} MiB, beside"
    )
    for title, (flood, kind) in floods.items():
        with scanner_with(generated_signatures()) as scanner:
            settings = scanner.settings | {"AID_WORKER_MEMORY": f"{BUDGET_MIB}MiB"}
            with local_stack(program, scanner="clamd", **settings) as stack:
                measure(title, stack, scanner, flood, kind)


if __name__ == "__main__":
    main(sys.argv[1])
