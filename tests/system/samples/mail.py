"""Mail, and the text encodings that grew up around it."""

import base64
import binascii
import hashlib

from .payloads import PASSWORD, noise, pieces
from .tools import ciphertext, piped, through

_HEADERS = (
    b"From: Ada <ada@example.org>\nTo: Ben <ben@example.org>\nSubject: Invoice\n"
    b"Date: Mon, 01 Jan 2024 09:00:00 +0000\n"
)


def text_part(text: bytes = b"Please see the attachment.\n") -> bytes:
    return b"Content-Type: text/plain\n\n" + text


def message(part: bytes) -> bytes:
    return _HEADERS + b"MIME-Version: 1.0\n" + part


def _multipart(kind: bytes, boundary: bytes, *parts: bytes) -> bytes:
    out = b'Content-Type: multipart/%s;\n boundary="%s"\n\n' % (kind, boundary)
    out += b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts)
    return out + b"--%s--\n" % boundary


def with_attachment(name: bytes, body: bytes) -> bytes:
    attachment = (
        b"Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n"
        b'Content-Disposition: attachment; filename="%s"\n\n%s'
    ) % (name, base64.encodebytes(body))
    return message(_multipart(b"mixed", b"=_attached", text_part(), attachment))


def quoted_printable(body: bytes) -> bytes:
    # Every byte is escaped, because the usual encoders leave the marker as it is.
    lines = [b"".join(b"=%02X" % byte for byte in line) + b"=\n" for line in pieces(body, 25)]
    headers = b"Content-Type: text/plain\nContent-Transfer-Encoding: quoted-printable\n\n"
    return message(headers + b"".join(lines))


def forwarded(original: bytes) -> bytes:
    enclosed = b"Content-Type: message/rfc822\n\n" + original
    return message(_multipart(b"mixed", b"=_forwarded", text_part(), enclosed))


def mbox(*messages: bytes) -> bytes:
    return b"".join(b"From ada@example.org Mon Jan  1 09:00:00 2024\n%s\n" % m for m in messages)


def crlf(text: bytes) -> bytes:
    return text.replace(b"\n", b"\r\n")


def uuencode(name: bytes, body: bytes) -> bytes:
    lines = b"".join(binascii.b2a_uu(line, backtick=True) for line in pieces(body, 45))
    return b"begin 644 %s\n%s`\nend\n" % (name, lines)


def _pgp_packet(tag: int, content: bytes) -> bytes:
    return bytes([0xC0 | tag, 0xFF]) + len(content).to_bytes(4, "big") + content


def _crc24(data: bytes) -> bytes:
    crc = 0xB704CE
    for byte in data:
        crc ^= byte << 16
        for _ in range(8):
            crc = crc << 1 ^ (0x1864CFB if crc & 0x800000 else 0)
    return crc.to_bytes(3, "big")


def _pgp_message(body: bytes) -> bytes:
    """RFC 4880 encryption under PASSWORD. Written here because gpg leaves an agent running."""
    aes_128_keyed_by_sha_256 = _pgp_packet(3, bytes([4, 7, 0, 8]))
    key = hashlib.sha256(PASSWORD.encode()).digest()[:16]
    prefix = noise(16)
    plain = prefix + prefix[-2:] + _pgp_packet(11, b"b" + bytes(5) + body) + b"\xd3\x14"
    sealed = ciphertext(plain + hashlib.sha1(plain).digest(), key)
    packets = aes_128_keyed_by_sha_256 + _pgp_packet(18, b"\1" + sealed)
    armour = base64.encodebytes(packets) + b"=" + base64.encodebytes(_crc24(packets))
    return b"-----BEGIN PGP MESSAGE-----\n\n" + armour + b"-----END PGP MESSAGE-----\n"


def pgp_mime(text: bytes) -> bytes:
    kind = b'encrypted; protocol="application/pgp-encrypted"'
    version = b"Content-Type: application/pgp-encrypted\n\nVersion: 1\n"
    content = b"Content-Type: application/octet-stream\n\n" + _pgp_message(text_part(text))
    return message(_multipart(kind, b"=_encrypted", version, content))


def smime_enveloped(text: bytes) -> bytes:
    # A password as the recipient saves generating a key pair.
    command = ["openssl", "cms", "-encrypt", "-aes256", "-pwri_password", PASSWORD]
    return _HEADERS + piped(command, text_part(text))


def signed_opaquely(part: bytes, *options: str) -> bytes:
    script = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key "
        "-out certificate -subj /CN=Ada 2>log && openssl cms -sign -nodetach -binary -in part "
        '-signer certificate -inkey key -out out "$@"'
    )
    signed = through(["sh", "-c", script, "sh", *options], {"part": part}, "out")
    return signed if "DER" in options else _HEADERS + signed
