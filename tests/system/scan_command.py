"""Runs `aid scan` on files that a test holds in memory."""

import json
import subprocess
import tempfile
from pathlib import Path

from harness import AID, PATIENCE, environment


def reports_of(files, *flags, **settings):
    """What `--json` says of each, by name. A file is its bytes, or a function that makes them."""
    with tempfile.TemporaryDirectory(prefix="aid-test-") as folder:
        for name, body in files.items():
            Path(folder, name).write_bytes(body() if callable(body) else body)
        result = subprocess.run(
            [AID, "scan", "--json", *flags, folder],
            env=environment(settings),
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE,
        )
    assert result.returncode in (0, 3), result.stderr + result.stdout[:1000]
    return {Path(file["name"]).name: file for file in map(json.loads, result.stdout.splitlines())}
