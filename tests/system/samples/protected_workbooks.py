"""Workbooks encrypted in each of Excel's ways (MS-OFFCRYPTO), by default under its own password."""

import base64
import hashlib
import struct

from .ole import compound_file
from .payloads import noise, pieces
from .tools import piped
from .zips import zip_of

BUILT_IN = "VelvetSweatshop"
_SALT, _VERIFIER = noise(16, 1), noise(16, 2)


def _hash(name: str, *parts: bytes) -> bytes:
    return hashlib.new(name, b"".join(parts)).digest()


def _number(value: int) -> bytes:
    return struct.pack("<I", value)


def _stretched(name: str, password: str, turns: int) -> bytes:
    digest = _hash(name, _SALT, password.encode("utf-16-le"))
    for turn in range(turns):
        digest = _hash(name, _number(turn), digest)
    return digest


def _aes(key: bytes, body: bytes, vector: bytes = b"") -> bytes:
    cipher = f"-aes-{8 * len(key)}-{'cbc' if vector else 'ecb'}"
    options = ["-iv", vector[:16].hex()] if vector else []
    command = ["openssl", "enc", cipher, "-nopad", "-K", key.hex(), *options]
    return piped(command, body + bytes(-len(body) % 16))


def _rc4(key: bytes, body: bytes) -> bytes:
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    out, j = bytearray(), 0
    for count, byte in enumerate(body, 1):
        i = count % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        out.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(out)


def _crypto_api(algorithm: int, key_bits: int, verifier: bytes, digest: bytes) -> bytes:
    header = struct.pack("<8I", 4, 0, algorithm, 0x8004, key_bits, 1, 0, 0) + b"\0\0"
    proof = _number(16) + _SALT + verifier + _number(20) + digest
    return struct.pack("<HHII", 4, 2, 4, len(header)) + header + proof


def _package(body: bytes) -> bytes:
    return zip_of({"[Content_Types].xml": b"<Types/>", "xl/a.bin": noise(9000), "xl/b.txt": body})


def _xlsx(info: bytes, package: bytes, encrypted: bytes) -> bytes:
    content = struct.pack("<Q", len(package)) + encrypted
    return compound_file({"EncryptionInfo": info, "EncryptedPackage": content})


def standard_xlsx(body: bytes, password: str = BUILT_IN) -> bytes:
    last = _hash("sha1", _stretched("sha1", password, 50_000), _number(0)).ljust(64, b"\0")
    key = _hash("sha1", bytes(byte ^ 0x36 for byte in last))[:16]
    info = _crypto_api(0x660E, 128, _aes(key, _VERIFIER), _aes(key, _hash("sha1", _VERIFIER)))
    return _xlsx(info, package := _package(body), _aes(key, package))


def agile_xlsx(body: bytes, password: str = BUILT_IN, turns: int = 1000) -> bytes:
    digest, key, data_salt = _stretched("sha512", password, turns), noise(32, 3), noise(16, 4)

    def wrapped(purpose: str, value: bytes) -> bytes:
        wrapping_key = _hash("sha512", digest, bytes.fromhex(purpose))[:32]
        return base64.b64encode(_aes(wrapping_key, value, _SALT))

    cipher = b'keyBits="256" cipherAlgorithm="AES" cipherChaining="ChainingModeCBC" '
    cipher += b'hashAlgorithm="SHA512" saltValue='
    info = struct.pack("<HHI", 4, 4, 0x40) + (
        b'<encryption><keyData %s"%s"/><keyEncryptors><keyEncryptor><p:encryptedKey %s"%s" '
        b'spinCount="%d" encryptedVerifierHashInput="%s" encryptedVerifierHashValue="%s" '
        b'encryptedKeyValue="%s"/></keyEncryptor></keyEncryptors></encryption>'
    ) % (
        *(cipher, base64.b64encode(data_salt), cipher, base64.b64encode(_SALT), turns),
        wrapped("fea7d2763b4b9e79", _VERIFIER),
        wrapped("d7aa0f6d3061344e", _hash("sha512", _VERIFIER)),
        wrapped("146e0be7abacd0d6", key),
    )
    package = _package(body)
    segments = [
        _aes(key, segment, _hash("sha512", data_salt, _number(number)))
        for number, segment in enumerate(pieces(package, 4096))
    ]
    return _xlsx(info, package, b"".join(segments))


def _xls(file_pass: bytes, body: bytes, encrypt) -> bytes:
    """`encrypt` gets a record's data, and its place in the stream."""
    stream = struct.pack("<6H2I", 0x809, 16, 0x600, 5, 0xDBB, 1996, 0, 6)
    stream += struct.pack("<HH", 0x2F, len(file_pass)) + file_pass
    for data in pieces(body, 5003):
        stream += struct.pack("<HH", 0x3C, len(data)) + encrypt(data, len(stream) + 4)
    workbook = stream + struct.pack("<HH", 0x0A, 0)
    return compound_file({"Workbook": workbook, "Macros": {"Module": b"Sub Main\n"}})


def _rc4_xls(header: bytes, key_of, body: bytes) -> bytes:
    pad = b"".join(_rc4(key_of(block), bytes(1024)) for block in range(len(body) // 1000 + 2))
    return _xls(
        b"\1\0" + header, body, lambda data, at: bytes(a ^ b for a, b in zip(data, pad[at:]))
    )


def rc4_xls(body: bytes, password: str = BUILT_IN) -> bytes:
    start = _hash("md5", (_hash("md5", password.encode("utf-16-le"))[:5] + _SALT) * 16)[:5]

    def key_of(block: int) -> bytes:
        return _hash("md5", start, _number(block))

    proof = _rc4(key_of(0), _VERIFIER + _hash("md5", _VERIFIER))
    return _rc4_xls(b"\1\0\1\0" + _SALT + proof, key_of, body)


def crypto_api_xls(body: bytes, password: str = BUILT_IN, key_bits: int = 128) -> bytes:
    def key_of(block: int) -> bytes:
        key = _hash("sha1", _stretched("sha1", password, 0), _number(block))
        return key[: key_bits // 8].ljust(16, b"\0")

    proof = _rc4(key_of(0), _VERIFIER + _hash("sha1", _VERIFIER))
    return _rc4_xls(_crypto_api(0x6801, key_bits, proof[:16], proof[16:]), key_of, body)


def xor_xls(body: bytes, password: str = BUILT_IN) -> bytes:
    """For a password of 15 letters."""

    def turned(value: int, by: int, width: int) -> int:
        return (value << by | value >> (width - by)) % (1 << width)

    key, base, end, verifier = 0, 0x8000, 0xFFFF, len(password) ^ 0xCE4B
    for letter in reversed(password.encode()):
        for bit in range(8):
            base, end = (turned(x, 1, 16) ^ (0x1020 if x >> 15 else 0) for x in (base, end))
            key ^= base if letter >> bit & 1 else 0
    key ^= end
    for place, letter in enumerate(password.encode(), 1):
        verifier ^= turned(letter, place % 15, 15)
    letters = password.encode() + b"\xbb"
    pad = [turned(letter ^ (key >> 8 * (i % 2) & 255), 7, 8) for i, letter in enumerate(letters)]

    def encrypt(data: bytes, at: int) -> bytes:
        return bytes(turned(b, 5, 8) ^ pad[i % 16] for i, b in enumerate(data, at + len(data)))

    return _xls(struct.pack("<3H", 0, key, verifier), body, encrypt)
