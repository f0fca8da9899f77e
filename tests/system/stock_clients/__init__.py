"""Other people's clients of the API, unchanged, under Node."""

import json
import subprocess
from pathlib import Path

from harness import PATIENCE, ROOT, environment

HERE = Path(__file__).parent
MODULES = ROOT / "build/tools/clients/node_modules"


def node(*words, **options):
    result = subprocess.run(
        ["node", *words],
        env=environment({"NODE_PATH": MODULES}),
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE,
        **options,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def tus_upload(path, endpoint, key=None, metadata=None, **options):
    """What tus-js-client tells its caller: the ids on success, or else the status and problem."""
    options |= {"endpoint": endpoint, "metadata": {"filename": path.name, **(metadata or {})}}
    if key:
        options["headers"] = {"Authorization": f"Bearer {key}"}
    return json.loads(node(HERE / "tus_upload.mjs", path, input=json.dumps(options)))
