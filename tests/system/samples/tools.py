"""Runs the command-line tools that write samples."""

import subprocess
import tempfile
from pathlib import Path

from .payloads import PASSWORD


def piped(command: list[str], body: bytes) -> bytes:
    return subprocess.run(command, input=body, check=True, stdout=subprocess.PIPE).stdout


def through(command: list[str], files: dict[str, bytes], result: str) -> bytes:
    """Runs a tool in a folder that holds `files`, and returns the file `result`."""
    with tempfile.TemporaryDirectory() as folder:
        for name, body in files.items():
            Path(folder, name).write_bytes(body)
        subprocess.run(
            command, cwd=folder, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        return Path(folder, result).read_bytes()


def openssl_enc(body: bytes, *options: str) -> bytes:
    command = ["openssl", "enc", "-aes-256-cbc", "-pbkdf2", "-pass", f"pass:{PASSWORD}"]
    return piped([*command, *options], body)


def ciphertext(body: bytes, key: bytes = b"sixteen byte key") -> bytes:
    """AES-CFB, which keeps the length and has no header to be recognised by."""
    return piped(["openssl", "enc", "-aes-128-cfb", "-K", key.hex(), "-iv", "00" * 16], body)
