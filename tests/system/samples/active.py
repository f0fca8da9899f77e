"""Harmless files with each kind of finding, and files that resemble them and have none."""

import io
import stat
import struct
import tarfile
import zipfile

from . import mail, media, office, pdfs
from .archives import tar_of
from .ole import compound_file
from .payloads import PROSE
from .tools import through
from .zips import zip_of

WINDOWS_PROGRAM = (b"MZ".ljust(60, b"\0") + b"\x40\0\0\0PE\0\0\x4c\x01").ljust(512, b"\0")
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD = b'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_SHEET = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_VBA = {"VBA": {"dir": b"\1\0\0", "Module1": b"Attribute"}}


def pdf_with(catalog_keys: bytes, *more: bytes) -> bytes:
    """Further objects are numbered from 6."""
    return pdfs._document([*pdfs._one_page(pdfs._stream(b""), catalog_keys), *more])


def running(script: bytes) -> bytes:
    return pdf_with(b"/OpenAction<</S/JavaScript/JS%s>>" % pdfs._string(script))


def naming(script: bytes, key: bytes = b"/JS") -> bytes:
    """A script of the whole document."""
    action = b"<</S/JavaScript%s%s>>" % (key, pdfs._string(script))
    return pdf_with(b"/Names<</JavaScript<</Names[(a) 6 0 R]>>>>", action)


def formatting(script: bytes) -> bytes:
    field = b"<</FT/Tx/T(a)/AA<</F<</S/JavaScript/JS%s>>>>>>" % pdfs._string(script)
    return pdf_with(b"/AcroForm<</Fields[6 0 R]>>", field)


def svg(inside: bytes, attributes: bytes = b"") -> bytes:
    start = b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"%s>' % attributes
    return start + inside + b"</svg>"


def related(kind: str, target: str, mode: str = "External") -> bytes:
    listed = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="a" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"'
        f' TargetMode="{mode}"/></Relationships>'
    )
    return office.docx(b"Text", {"word/_rels/document.xml.rels": listed.encode()})


def with_field(*runs: bytes) -> bytes:
    mark = b'<w:r><w:fldChar w:fldCharType="%s"/></w:r>'
    text = b"".join(b"<w:r><w:instrText>%s</w:instrText></w:r>" % run for run in runs)
    header = b"<w:hdr %s><w:p>%s</w:p></w:hdr>" % (_WORD, mark % b"begin" + text + mark % b"end")
    return office.docx(b"Text", {"word/header1.xml": header})


def connected(attributes: bytes, source: bytes) -> bytes:
    part = b"<connections %s><connection %s>%s</connection></connections>"
    return office.docx(b"Text", {"xl/connections.xml": part % (_SHEET, attributes, source)})


def workbook(*records: tuple[int, bytes]) -> bytes:
    records = ((0x0809, struct.pack("<2H12x", 0x0600, 5)), *records, (0x000A, b""))
    stream = b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in records)
    return compound_file({"Workbook": stream})


def installer() -> bytes:
    file = bytearray(compound_file({"Tables": b"rows"}))
    root = file.index("Root Entry".encode("utf-16-le"))
    file[root + 80 : root + 96] = bytes.fromhex("84100c0000000000c000000000000046")
    return bytes(file)


def png_of(width: int, height: int) -> bytes:
    return media.png()[:16] + struct.pack(">II", width, height) + media.png()[24:]


def zip_with_link() -> bytes:
    link = zipfile.ZipInfo("keys")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(link, "/etc/hostname")
    return file.getvalue()


def tar_with(kind: bytes, name: str) -> bytes:
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, "elsewhere"
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(member)
    return file.getvalue()


def with_findings() -> dict[str, tuple[bytes, set[str]]]:
    """By name, each with its kinds. Every finding is of the file itself."""
    alert = b"app.alert('Hello')"
    by_kinds = {
        "macro": {
            "vba.docm": office.docx(b"Text", {"word/vbaProject.bin": compound_file(_VBA)}),
            "vba.doc": compound_file({"WordDocument": bytes(1024), "Macros": _VBA}),
            "sheet.xlsm": related("xlMacrosheet", "sheet1.xml", "Internal"),
            "sheet.slk": b"ID;P\nO;E\nC;X1;Y1;EHALT()\nE\n",
            "sheet.xls": workbook((0x85, b"\0\0\0\0\0\1\1\0a")),
        },
        "macro script": {"python.odt": office.odt(b"Text", {"Scripts/python/a.py": b"print(1)"})},
        "script": {
            "opens.pdf": running(alert),
            "escaped.pdf": naming(alert, b"/#4a#53"),
            "packed.pdf": pdfs.rewritten(naming(alert), "--object-streams=generate"),
            "restricted.pdf": pdfs.locked(naming(alert), ""),
            "stream.pdf": pdf_with(b"/OpenAction<</S/JavaScript/JS 6 0 R>>", pdfs._flate(alert)),
            "launch.pdf": pdf_with(b"/OpenAction<</S/Launch/F(calc.exe)>>"),
            "behind-stock.pdf": formatting(b'AFDate_FormatEx("d"); ' + alert),
            "inside-stock.pdf": formatting(b"AFDate_FormatEx(" + alert + b")"),
            "xfa.pdf": pdf_with(
                b"/AcroForm<</Fields[]/XFA 6 0 R>>", pdfs._flate(b"<script>%s</script>" % alert)
            ),
            "element.svg": svg(b"<script>alert(1)</script>"),
            "prefixed.svg": svg(b'<x:script xmlns:x="http://www.w3.org/2000/svg">f()</x:script>'),
            "handler.svg": svg(b"", b' data-a=">" onload = "alert(1)"'),
            "link.svg": svg(b'<a href=" ja&#x76;a&#10;Script&#58;alert(1)"><rect/></a>'),
            "animated.svg": svg(b'<animate attributeName="href" values="#;javascript:f()"/>'),
            "wide.svg": svg(b"<script>f()</script>").decode().encode("utf-16"),
            "prose-first.html": PROSE + b"<img/src=a/onerror=f() onerror=f()>",
            "in-comment.html": b"<html><!--><script>f()</script>--></html>",
            "body.eml": mail.message(b"Content-Type: text/html\n\nHello <b onclick=f()>you</b>"),
            "dde.docx": with_field(b" DD", b"EAUTO calc x"),
            "dde-cut.docx": with_field(b"DD<!-- -->E<![CDATA[AUTO]]> calc openoffice.org/2000/"),
            "dde-bookmark.rtf": rb"{\rtf1{\field{\*\fldinst{\*\bkmkstart a}DDEAUTO calc x}}}",
            "dde-wide.csv": "=cmd| '/c calc'!A0".encode("utf-16"),
            "refresh.html": b"<meta http-equiv=refresh content=\"0;url='javascript:f()'\">",
            "dde.doc": office.doc(b"See \x13 DDEAUTO calc x \x14 \x15"),
            "dde.rtf": rb"{\rtf1{\field{\*\fldinst{\b D}\'44EAUTO calc x}{\fldrslt}}}",
            "dde.xls": workbook((0x1AE, b"\0\0\5\0\0cmd\3a"), (0x23, bytes(8))),
            "dde.csv": b"name,sum\nAda,=cmd|'/c calc'!A0\n",
            "cv.bat": b"echo Hello\r\n",
            "CV.VBS. ": b"MsgBox 1\r\n",
            "shortcut": b"L\0\0\0\1\x14\2\0".ljust(200, b"\0"),
            "tool": b"#!/bin/sh\necho Hello\n",
        },
        "program": {
            "windows": WINDOWS_PROGRAM,
            "linux": media.program(),
            "mac": b"\xcf\xfa\xed\xfe\7\0\0\1".ljust(512, b"\0"),
            "installer": installer(),
            "java": zip_of({"META-INF/MANIFEST.MF": "Main-Class: A\n", "A.class": "code"}),
            "android": zip_of({"AndroidManifest.xml": "manifest", "classes.dex": "code"}),
            "behind.jpg": media.jpeg() + WINDOWS_PROGRAM,
        },
        "embedded_file": {
            "attached.pdf": pdfs.with_attachment(b"a.txt", PROSE),
            "object.docx": related("oleObject", "embeddings/a.bin", "Internal"),
            "object.rtf": office.rtf_with_file(b"a.txt", PROSE),
        },
        "external_content": {
            "template.docx": related("attachedTemplate", "https://example.org/a.dotm"),
            "share.docx": related("attachedTemplate", r"file:///\\example.org\a.dotm"),
            "picture.docx": related("image", "&#104;ttp://example.org/a.png"),
            "linked.docx": related("oleObject", "figures.xlsx"),
            "included.docx": with_field(b'INCLUDETEXT "other.docx"'),
            "template.rtf": rb"{\rtf1{\*\template \u-65432?ttp://example.org/a.dot}Text}",
            "query.xlsx": connected(b"", b'<webPr url="https://example.org/"/>'),
            "refreshed.xlsx": connected(b'refreshOnLoad="1"', b'<dbPr connection="DSN=Sales;"/>'),
            "entity.xml": b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b SYSTEM "c">]><a>&b;</a>',
            "visits.pdf": pdf_with(b"/OpenAction<</S/URI/URI(https://example.org/)>>"),
        },
        "name_mismatch": {
            "text.pdf": PROSE,
            "archive.jpg": zip_of({"a.txt": PROSE}),
            "archive.docx": zip_of({"a.txt": PROSE}),
            "drawing.png": svg(b"<rect/>"),
            "cv\u202efdp.txt": PROSE,
        },
        "name_mismatch script": {"cv.pdf.hta": b"<p>Hello</p>", "cv.pdf     .js": b"f()"},
        "name_mismatch program": {"cv.pdf.exe": WINDOWS_PROGRAM, "notes.txt": WINDOWS_PROGRAM},
        "huge_picture": {"huge.png": png_of(20_000, 20_000)},
    }
    return {
        name: (body, set(kinds.split()))
        for kinds, files in by_kinds.items()
        for name, body in files.items()
    }


def without_findings() -> dict[str, bytes]:
    return {
        "date.pdf": formatting(b'AFDate_FormatEx("mm/dd/yyyy");'),
        "sum.pdf": formatting(b'AFSimple_Calculate("SUM", new Array ("a", "b.1"));\r\n'),
        "number.pdf": formatting(b'AFNumber_Keystroke(2, 0, 0, 0, "\\u20ac", true);'),
        "skills.pdf": pdfs.pdf_of(b"HTML/JS (basics), /JavaScript, <script>"),
        "first-page.pdf": pdf_with(b"/OpenAction[3 0 R/Fit]"),
        "logo.svg": svg(b'<a href="https://example.org/?online=1"><text>onload=a</text></a>'),
        "article.html": b'<p title="JavaScript: the basics">turn online = yes, &lt;script></p>',
        "receipt.html": b'<p>Thanks</p><script type="application/ld+json">{"a": 1}</script>',
        "styled.svg": b'<!DOCTYPE svg [<!ENTITY a "font:BrushScriptMT&#160;">]><svg/>',
        "job.xml": b'<job online="true"/>',
        "howto.txt": b"Write <script>alert(1)</script> to try it.\n" + PROSE,
        "record.xml": b'<?xml version="1.0"?><!DOCTYPE script SYSTEM "a"><script>Latn</script>',
        "hyperlink.docx": related("hyperlink", "https://example.org/"),
        "own-template.docx": related("attachedTemplate", r"file:///C:\Templates\a.dotx"),
        "mac-template.docx": related("attachedTemplate", "file:////Users/ada/a.dotx"),
        "pasted.docx": with_field(
            rb'INCLUDEPICTURE "https://example.org/a.png" \* MERGEFORMATINET'
        ),
        "page-number.docx": with_field(b"PAGE"),
        "own-database.xlsx": connected(b"", b'<dbPr connection="DSN=Sales;"/>'),
        "photo.png": media.jpeg(),
        "export.xls": b"name,sum\nAda,=1+2\n",
        "export.doc": b"<html><body><p>Hello</p></body></html>",
        "README": PROSE,
        "offer from example.pl": pdfs.pdf_of(b"Offer"),
        "report.v2.final.pdf": pdfs.pdf_of(b"Report"),
        "from-a-mac.zip": zip_of(
            {
                "a/../cv.pdf": pdfs.pdf_of(b"CV"),
                "__MACOSX/._cv.pdf": b"\0\5\x16\7\0\2\0\0".ljust(99),
            }
        ),
        "large.png": png_of(8000, 6000),
    }


def unsafe_archives() -> dict[str, tuple[bytes, str]]:
    """Each with the member that is a link or leaves the folder."""
    linking = "ln -s /etc/hostname keys && 7z a -snl out.7z keys"
    return {
        "link.zip": (zip_with_link(), "keys"),
        "up.zip": (zip_of({"a/../../b.txt": PROSE}), "a/../../b.txt"),
        "backslash.zip": (zip_of({"..\\b.txt": PROSE}), "..\\b.txt"),
        "drive.zip": (zip_of({"C:/b.txt": PROSE}), "C:/b.txt"),
        "link.tar": (tar_with(tarfile.SYMTYPE, "keys"), "keys"),
        "hard-link.tar": (tar_with(tarfile.LNKTYPE, "keys"), "keys"),
        "root.tar": (tar_with(tarfile.REGTYPE, "/etc/motd"), "/etc/motd"),
        "link.7z": (through(["sh", "-c", linking], {}, "out.7z"), "keys"),
    }


def three_deep(name: str, body: bytes) -> tuple[bytes, list[str]]:
    """A mail, and the path to the file in it."""
    packed = zip_of({"inner.tar.gz": tar_of({name: body})})
    return mail.with_attachment(b"outer.zip", packed), ["outer.zip", "inner.tar.gz", name]
