"""Runs `aid upload`, `aid export` and the like, as a person in a folder does."""

import os
import pty
import subprocess
from contextlib import suppress

from harness import AID, PATIENCE, environment


def runner(client, folder):
    def run(*words, program=AID, url=client.url, start=subprocess.run, **options):
        settings = {"AID_URL": url + "/", "AID_API_KEY": client.key}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return start([program, *words], env=environment(settings), cwd=folder, **options)

    return run


def on_terminal(run, *words):
    ours, theirs = pty.openpty()
    process = run(*words, stderr=theirs, start=subprocess.Popen)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # The end of a terminal is an error.
        while piece := os.read(ours, 4096):
            shown += piece
    os.close(ours)
    process.communicate(timeout=PATIENCE)
    return shown


def kill(process):
    process.kill()
    process.communicate(timeout=PATIENCE)
