"""Office documents, with as much structure as it takes to recognise them.

The encrypted ones carry the right flags and real ciphertext, but no password opens them.
"""

import base64
import struct
import zlib

from .ole import MINI_CUTOFF, compound_file
from .payloads import noise, pieces
from .tools import ciphertext
from .zips import package, zip_of

_OOXML = b"http://schemas.openxmlformats.org"
_ODF = b"urn:oasis:names:tc:opendocument:xmlns"
_ODT = b"application/vnd.oasis.opendocument.text"
_RC4_HEADER = struct.pack("<HH", 1, 1) + noise(48)


def _counted(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def docx(text: bytes, parts: dict[str, bytes]) -> bytes:
    types = (
        b'<Types xmlns="%s/package/2006/content-types">'
        b'<Default Extension="rels" '
        b'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        b'<Default Extension="bin" ContentType="application/octet-stream"/>'
        b'<Override PartName="/word/document.xml" ContentType="application/'
        b'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
    ) % _OOXML
    relationships = (
        b'<Relationships xmlns="%s/package/2006/relationships"><Relationship Id="rId1" '
        b'Type="%s/officeDocument/2006/relationships/officeDocument" '
        b'Target="word/document.xml"/></Relationships>'
    ) % (_OOXML, _OOXML)
    document = (
        b'<w:document xmlns:w="%s/wordprocessingml/2006/main">'
        b"<w:body><w:p><w:r><w:t>%s</w:t></w:r></w:p></w:body></w:document>"
    ) % (_OOXML, text)
    main = {
        "[Content_Types].xml": types,
        "_rels/.rels": relationships,
        "word/document.xml": document,
    }
    return zip_of(main | parts)


def _odt_content(text: bytes) -> bytes:
    return (
        b'<office:document-content xmlns:office="%s:office:1.0" xmlns:text="%s:text:1.0">'
        b"<office:body><office:text><text:p>%s</text:p></office:text></office:body>"
        b"</office:document-content>"
    ) % (_ODF, _ODF, text)


def _odt_package(parts: dict[str, bytes], encryption: bytes = b"") -> bytes:
    entry = (
        b'<manifest:file-entry manifest:full-path="%s" manifest:media-type="%s">'
        b"%s</manifest:file-entry>"
    )
    manifest = b'<?xml version="1.0" encoding="UTF-8"?>\n'
    manifest += b'<manifest:manifest xmlns:manifest="%s:manifest:1.0">' % _ODF
    manifest += entry % (b"/", _ODT, b"")
    manifest += b"".join(entry % (name.encode(), b"", encryption) for name in parts)
    return package(_ODT, parts | {"META-INF/manifest.xml": manifest + b"</manifest:manifest>"})


def odt(text: bytes, parts: dict[str, bytes]) -> bytes:
    return _odt_package({"content.xml": _odt_content(text)} | parts)


def encrypted_odt(text: bytes) -> bytes:
    encryption = (
        b'<manifest:encryption-data manifest:checksum-type="SHA1/1K" manifest:checksum="%s">'
        b'<manifest:algorithm manifest:algorithm-name="Blowfish CFB" '
        b'manifest:initialisation-vector="%s"/>'
        b'<manifest:key-derivation manifest:key-derivation-name="PBKDF2" '
        b'manifest:iteration-count="1024" manifest:salt="%s"/></manifest:encryption-data>'
    ) % tuple(base64.b64encode(noise(size)) for size in (20, 8, 16))
    content = ciphertext(zlib.compress(_odt_content(text), wbits=-15))
    return _odt_package({"content.xml": content}, encryption)


def encrypted_ooxml(text: bytes) -> bytes:
    document = docx(text, {})
    agile = struct.pack("<HHI", 4, 4, 0x40) + (
        b'<?xml version="1.0" encoding="UTF-8"?>\r\n'
        b'<encryption xmlns="http://schemas.microsoft.com/office/2006/encryption">'
        b'<keyData saltSize="16" blockSize="16" keyBits="128" cipherAlgorithm="AES"/></encryption>'
    )
    content = struct.pack("<Q", len(document)) + ciphertext(document)
    return compound_file({"EncryptionInfo": agile, "EncryptedPackage": content})


def doc(text: bytes, encrypted: bool = False) -> bytes:
    uses_table_1, is_encrypted, extended_characters = 0x0200, 0x0100, 0x1000
    flags = uses_table_1 | extended_characters | (is_encrypted if encrypted else 0)
    key = _RC4_HEADER if encrypted else b""
    fib = struct.pack("<7HI", 0xA5EC, 0xC1, 0, 0x409, 0, flags, 0xBF, len(key))
    content = fib.ljust(1024, b"\0") + (ciphertext(text) if encrypted else text)
    return compound_file({"WordDocument": content, "1Table": key.ljust(MINI_CUTOFF, b"\0")})


def xls(text: bytes, encrypted: bool = False) -> bytes:
    begin, filepass, shared_strings, end = 0x0809, 0x002F, 0x00FC, 0x000A
    strings = struct.pack("<IIHB", 1, 1, len(text[:8000]), 0) + text[:8000]
    records = [(begin, struct.pack("<4H2I", 0x0600, 5, 0x0DBB, 1996, 0, 6))]
    if encrypted:
        records.append((filepass, b"\1\0" + _RC4_HEADER))
    records += [(shared_strings, ciphertext(strings) if encrypted else strings), (end, b"")]
    stream = b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in records)
    return compound_file({"Workbook": stream})


def outlook_message(name: str, attachment: bytes) -> bytes:
    attached = {
        "__properties_version1.0": bytes(8),
        "__substg1.0_37010102": attachment,
        "__substg1.0_3707001F": name.encode("utf-16-le"),
    }
    message = {
        "__properties_version1.0": struct.pack("<8x4I8x", 0, 1, 0, 1),
        "__nameid_version1.0": {f"__substg1.0_000{number}0102": b"" for number in (2, 3, 4)},
        "__substg1.0_001A001F": "IPM.Note".encode("utf-16-le"),
        "__substg1.0_0037001F": "Invoice".encode("utf-16-le"),
        "__attach_version1.0_#00000000": attached,
    }
    return compound_file(message, fragmented=True)


def _packager_data(name: bytes, body: bytes) -> bytes:
    """How Windows wraps a file that is dragged into a document."""
    name += b"\0"
    return b"\2\0" + name + name + b"\0\0\3\0" + _counted(name) + _counted(body) + b"\0\0"


def packaged_object(name: bytes, body: bytes) -> bytes:
    return compound_file({"\1Ole10Native": _counted(_packager_data(name, body))}, fragmented=True)


def rtf_with_object(kind: bytes, native: bytes) -> bytes:
    embedded = struct.pack("<II", 0x501, 2) + _counted(kind + b"\0") + bytes(8) + _counted(native)
    lines = b"\r\n".join(pieces((embedded + struct.pack("<II", 0x501, 0)).hex().encode(), 78))
    start = rb"{\rtf1\ansi See the object.\par{\object\objemb{\*\objclass %s}{\*\objdata " % kind
    return start + lines + b"}}}"


def rtf_with_file(name: bytes, body: bytes) -> bytes:
    return rtf_with_object(b"Package", _packager_data(name, body))


def compressed_rtf_message(body: bytes) -> bytes:
    """Its body is in Outlook's own compression, here as literals with a flag byte before each 8."""
    packed = b"".join(b"\0" + piece for piece in pieces(body, 8))
    stream = struct.pack("<II4sI", len(packed) + 12, len(body), b"LZFu", 0) + packed
    return compound_file({"__properties_version1.0": bytes(32), "__substg1.0_10090102": stream})


def circular(recipients: int, last_name: bytes = b"") -> bytes:
    def recipient(number: int) -> dict[str, bytes]:
        tags = ("3001", "3002", "3003", "39FE", "5FF6")
        name = (last_name if number == recipients - 1 else b"") + b"Member %d " % number
        streams = {f"__substg1.0_{tag}001E": name + tag.encode() for tag in tags}
        return streams | {"__properties_version1.0": struct.pack("<8xQ", number)}

    listed = {f"__recip_version1.0_#{n:08X}": recipient(n) for n in range(recipients)}
    return compound_file({"__substg1.0_1000001E": b"All are invited.\r\n"} | listed)
