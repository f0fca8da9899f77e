"""Archives other than zip."""

import io
import tarfile

from .compressors import gz, xz
from .tools import through


def tar_of(members: dict[str, bytes], mode: str = "w:gz", **options) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode, **options) as archive:
        for name, body in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(body)
            archive.addfile(info, io.BytesIO(body))
    return out.getvalue()


def gnu_sparse_tar(body: bytes) -> bytes:
    command = ["tar", "--format=gnu", "--sparse", "--hole-detection=raw", "-cf", "out", "note.gz"]
    return through(command, {"note.gz": gz(body) + bytes(1 << 20)}, "out")


def pax_sparse_tar(name: str, start: bytes, size: int) -> bytes:
    """One member that is a hole after `start`, written without making a file of that size."""
    start += bytes(-len(start) % 512)
    extents = (b"2\n0\n%d\n%d\n0\n" % (len(start), size)).ljust(512, b"\0")
    info = tarfile.TarInfo(f"GNUSparseFile.0/{name}")
    info.size = len(extents) + len(start)
    info.pax_headers = {
        "GNU.sparse.major": "1",
        "GNU.sparse.minor": "0",
        "GNU.sparse.name": name,
        "GNU.sparse.realsize": str(size),
    }
    return info.tobuf(tarfile.PAX_FORMAT) + extents + start + bytes(1024)


def bsdtar(kind: str, members: dict[str, bytes]) -> bytes:
    return through(["bsdtar", "--format", kind, "-cf", "out", *members], members, "out")


def seven_zip(members: dict[str, bytes], *options: str) -> bytes:
    return through(["7z", "a", "-mmt=1", *options, "out.7z", *members], members, "out.7z")


def cab(members: dict[str, bytes]) -> bytes:
    return through(["gcab", "--create", "--zip", "out.cab", *members], members, "out.cab")


def ar(members: dict[str, bytes]) -> bytes:
    out = b"!<arch>\n"
    for name, body in members.items():
        out += b"%-16s%-12d%-6d%-6d%-8o%-10d`\n" % (name.encode(), 0, 0, 0, 0o100644, len(body))
        out += body + b"\n" * (len(body) % 2)
    return out


def deb(body: bytes) -> bytes:
    control = (
        b"Package: note\nVersion: 1\nArchitecture: all\n"
        b"Maintainer: Ada <ada@example.org>\nDescription: a note\n"
    )
    return ar(
        {
            "debian-binary": b"2.0\n",
            "control.tar.gz": tar_of({"./control": control}),
            "data.tar.xz": xz(tar_of({"./note.txt": body}, "w")),
        }
    )
