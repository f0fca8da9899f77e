"""What the access log costs a download: beside the same stack with the entry's insert taken out, or
beside another program, such as a build from before the log.

Usage: downloads.py PROGRAM [OTHER_PROGRAM]
"""

import random
import re
import subprocess
import sys

from measuring import local_stack, psql
from pairs import compare
from stack import Stack

SECONDS = 2
PAIRS = 11
SIZES = {"4 KiB": 4 << 10, "200 KiB": 200 << 10, "8 MiB": 8 << 20}
WITHOUT_LOG = """
    DO $$ BEGIN
      EXECUTE replace(pg_get_functiondef('aid.open_content'::regproc),
                      'p_via IS NOT NULL', 'false');
    END $$
"""


def url_of_file(stack: Stack, size: int) -> str:
    version = stack.client.scanned(random.Random(size).randbytes(size), "a.bin")
    return f"{stack.url}/v1/versions/{version['version_id']}/content"


def downloads_a_second(stack: Stack, url: str, clients: int) -> float:
    key = f"Authorization: Bearer {stack.client.key}"
    command = ["wrk", f"-c{clients}", "-t1", f"-d{SECONDS}s", "-H", key, url]
    report = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        sys.exit(f"Some downloads failed:\n{report}")
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def main(program: str, other: str | None = None) -> None:
    with local_stack(program) as logged, local_stack(other or program) as unlogged:
        if not other:
            psql(unlogged.urls["admin"], "-c", WITHOUT_LOG)
        for name, size in SIZES.items():
            ours, theirs = url_of_file(logged, size), url_of_file(unlogged, size)
            for clients in (1, 16):
                measures = {
                    "with the log": lambda: downloads_a_second(logged, ours, clients),
                    "without": lambda: downloads_a_second(unlogged, theirs, clients),
                }
                compare(f"Downloads a second, {name}, {clients} at once", measures, PAIRS)


if __name__ == "__main__":
    main(*sys.argv[1:])
