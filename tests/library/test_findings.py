"""What `aid scan` says that a file holds, and what it opens with a password."""

import gzip
import io
import struct
import subprocess
import tempfile
import zipfile
import zlib

import pytest
from libreoffice import LibreOffice
from samples import MARKED, PROSE, office, pdfs, zip_of
from samples.active import (
    WINDOWS_PROGRAM,
    three_deep,
    unsafe_archives,
    with_findings,
    without_findings,
)
from samples.archives import seven_zip
from samples.tools import through
from scan_command import reports_of

PASSWORD = "Grüße 7"


@pytest.fixture
def scan(clamd):
    return lambda files, *flags: reports_of(files, *flags, AID_CLAMD_ADDRESS=clamd.address)


@pytest.fixture(scope="module")
def libreoffice():
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        yield (started := LibreOffice(root))
        started.stop()


def findings_in(reports):
    return {
        name: {(one["kind"], *one["where"][1:]) for one in report["findings"]}
        for name, report in reports.items()
    }


def outcomes_in(reports):
    return {name: report["reason"] or report["security_status"] for name, report in reports.items()}


def test_each_kind_is_found_at_the_top_and_refuses_nothing_by_itself(scan):
    files = with_findings()
    reports = scan({name: body for name, (body, _) in files.items()})
    assert findings_in(reports) == {
        name: {(kind,) for kind in kinds} for name, (_, kinds) in files.items()
    }
    assert outcomes_in(reports) == dict.fromkeys(files, "clean")


def test_each_kind_is_found_three_containers_deep(scan):
    mails, expected = {}, {}
    for number, (name, (body, kinds)) in enumerate(with_findings().items()):
        mails[f"{number}.eml"], path = three_deep(name, body)
        expected[f"{number}.eml"] = {(kind, *path[:-1], " ".join(name.split())) for kind in kinds}
    assert findings_in(scan(mails)) == expected


def test_unsafe_members_are_found_at_any_depth(scan):
    files, expected = {}, {}
    for name, (body, member) in unsafe_archives().items():
        files[name], (files[f"{name}.eml"], path) = body, three_deep(name, body)
        expected[name] = {("unsafe_path", member)}
        expected[f"{name}.eml"] = {("unsafe_path", *path, member)}
    assert findings_in(scan(files)) == expected


def test_what_only_resembles_a_finding_has_none(scan):
    files = without_findings()
    files |= {f"{name}.eml": three_deep(name, body)[0] for name, body in files.items()}
    assert findings_in(scan(files)) == dict.fromkeys(files, set())


def test_a_name_counts_wherever_it_is_kept(scan):
    long_name = "a" * 300 + ".pdf.bat"
    found = findings_in(
        scan(
            {
                "cv.bat.gz": gzip.compress(PROSE),
                "long.zip": zip_of({long_name: PROSE}),
                "twins.zip": zip_of(
                    {"a.txt": b"Hi <b onclick=f()>", "a.htm": b"Hi <b onclick=f()>"}
                ),
                "dropped.rtf": office.rtf_with_file(b"C:\\Temp\\run.cmd", PROSE),
                "dropped.docx": office.docx(
                    b"Text", {"word/embeddings/a.bin": office.packaged_object(b"run.cmd", PROSE)}
                ),
            }
        )
    )
    assert {kind for kind, _ in found.pop("long.zip")} == {"script", "name_mismatch"}
    assert found == {
        "cv.bat.gz": {("script",)},
        "twins.zip": {("script", "a.htm")},
        "dropped.rtf": {("embedded_file",), ("script", "run.cmd")},
        "dropped.docx": {("embedded_file",), ("script", "word/embeddings/a.bin", "run.cmd")},
    }


def test_a_member_cannot_hide_behind_another_name(scan):
    member = zipfile.ZipInfo("cv.txt")
    member.extra = struct.pack("<HHBI", 0x7075, 11, 1, zlib.crc32(b"cv.txt")) + b"cv.bat"
    with gzip.GzipFile("cv.bat", "wb", fileobj=(renamed := io.BytesIO())) as stream:
        stream.write(PROSE)
    files = {
        "unicode.zip": zip_of({member: PROSE}),
        "local.zip": zip_of({"cv.txt": PROSE}).replace(b"cv.txt", b"cv.bat", 1),
        "cv.txt.gz": renamed.getvalue(),
        "clutter.zip": zip_of({"._cv.bat": b"rem \0\1\2\r\necho"}),
        "package.zip": zip_of({"[Content_Types].xml": "x", "_rels/.rels": "x", "cv.pdf": PROSE}),
    }
    assert findings_in(scan(files)) == {
        "unicode.zip": {("name_mismatch", "cv.txt")},
        "local.zip": {("name_mismatch", "cv.txt")},
        "cv.txt.gz": {("script", "cv.bat")},
        "clutter.zip": {("script", "._cv.bat")},
        "package.zip": {("name_mismatch", "cv.pdf")},
    }


def test_refuse_blocks_only_those_kinds_and_a_threat_wins(scan):
    files = {name: with_findings()[name][0] for name in ("vba.docm", "attached.pdf", "huge.png")}
    files |= {"cv.zip": zip_of({"offer.docm": files["vba.docm"]})}
    files |= {"both.zip": zip_of({"a.exe": WINDOWS_PROGRAM, "b.txt": MARKED})}
    reports = scan(files, "--refuse", "active_content,huge_picture", "--max-pixels", "400000000")
    assert outcomes_in(reports) == {
        "vba.docm": "content_not_allowed",
        "cv.zip": "content_not_allowed",
        "attached.pdf": "clean",
        "huge.png": "clean",
        "both.zip": "malicious",
    }
    assert reports["cv.zip"]["scan"]["where"] == ["cv.zip", "offer.docm"]
    assert reports["cv.zip"]["message"] == (
        "offer.docm, inside cv.zip, holds a macro. Please send it without one."
    )


def test_poppler_agrees_on_which_pdfs_have_scripts_and_attachments(scan, folder):
    names = ["escaped.pdf", "packed.pdf", "restricted.pdf", "attached.pdf"]
    files = {name: with_findings()[name][0] for name in names}
    files |= {name: without_findings()[name] for name in ("skills.pdf", "first-page.pdf")}
    for name, found in findings_in(scan(files)).items():
        (path := folder / name).write_bytes(files[name])
        scripts = subprocess.check_output(["pdfinfo", "-js", path], stderr=subprocess.DEVNULL)
        attached = subprocess.check_output(["pdfdetach", "-list", path], stderr=subprocess.DEVNULL)
        assert (("script",) in found, ("embedded_file",) in found) == (
            b"alert" in scripts,
            not attached.startswith(b"0 "),
        ), name


def letter(libreoffice, text="Dear reader"):
    document = libreoffice.new("swriter")
    document.Text.String = text
    cursor = document.Text.createTextCursorByRange(document.Text)
    cursor.HyperLinkURL = "https://example.org/"
    page_number = document.createInstance("com.sun.star.text.TextField.PageNumber")
    document.Text.insertTextContent(document.Text.End, page_number, False)
    return document


def sheet(libreoffice, formula="=1+2"):
    document = libreoffice.new("scalc")
    document.Sheets.getByIndex(0).getCellByPosition(0, 0).Formula = formula
    return document


def add_macro(document):
    library = document.BasicLibraries.createLibrary("Own")
    library.insertByName("Module1", 'Sub Main\n  Print "Hello"\nEnd Sub')
    return document


def add_object(document):
    embedded = document.createInstance("com.sun.star.text.TextEmbeddedObject")
    embedded.CLSID = "47BBB4CB-CE4C-4E80-a591-42d9ae74950f"  # A spreadsheet.
    document.Text.insertTextContent(document.Text.End, embedded, False)
    return document


def test_what_libreoffice_writes_with_and_without_each_feature(scan, libreoffice, folder):
    (other := folder / "other.ods").write_bytes(libreoffice.saved(sheet(libreoffice), "ods"))
    made = {
        "letter": (letter(libreoffice), "odt docx doc rtf pdf html", set()),
        "sheet": (sheet(libreoffice), "ods xlsx xls", set()),
        "macro": (add_macro(letter(libreoffice)), "odt", {"macro"}),
        "object": (add_object(letter(libreoffice)), "docx doc", {"embedded_file"}),
        "dde": (sheet(libreoffice, '=DDE("none";"a";"b")'), "ods xls", {"script"}),
        "link": (
            sheet(libreoffice, f"='{other.as_uri()}'#$Sheet1.A1"),
            "ods xlsx xls",
            {"external_content"},
        ),
    }
    files, expected = {}, {}
    for stem, (document, extensions, kinds) in made.items():
        for extension in extensions.split():
            files[f"{stem}.{extension}"] = libreoffice.saved(document, extension)
            expected[f"{stem}.{extension}"] = {(kind,) for kind in kinds}
    assert findings_in(scan(files)) == expected


def locked_files(libreoffice, body):
    text = body.decode().strip()
    members, zipping = {"a.txt": body}, ["7z", "a", "-tzip", f"-p{PASSWORD[:2]}"]
    files = {
        f"{bits}.pdf": pdfs.locked(pdfs.flate(body), PASSWORD, bits, *options)
        for bits, options in ((40, ()), (128, ("--use-aes=y",)), (256, ()))
    }
    files["zip.zip"] = through(["zip", "-P", PASSWORD, "out.zip", "a.txt"], members, "out.zip")
    files["7z.7z"] = seven_zip(members, f"-p{PASSWORD}", "-mhe=on")
    for document, extensions in (
        (letter(libreoffice, text), ("docx", "doc")),
        (sheet(libreoffice, text), ("xlsx", "xls")),
    ):
        for one in extensions:
            files[f"a.{one}"] = libreoffice.locked(document, one, PASSWORD)
    # 7-Zip writes a ZIP only under a password in ASCII.
    aes = through([*zipping, "-mem=AES256", "out.zip", "a.txt"], members, "out.zip")
    return files | {"nested.eml": three_deep("zip.zip", files["zip.zip"])[0]}, aes


def test_a_password_opens_a_file_for_the_scanner_and_no_other_does(scan, libreoffice, folder):
    def outcomes(files, password):
        (path := folder / "password").write_text(password + "\n")
        return outcomes_in(scan(files, "--password-file", path))

    for body, status in ((PROSE[:200], "clean"), (MARKED, "malicious")):
        files, aes = locked_files(libreoffice, body)
        expected = dict.fromkeys(files, status)
        # Word keeps text in UTF-16, in which the marker's signature does not match.
        assert outcomes(files, PASSWORD) == expected | {"a.doc": "clean"}
        assert outcomes({"aes.zip": aes}, PASSWORD[:2]) == {"aes.zip": status}
        files["aes.zip"] = aes
        assert outcomes(files, "another") == dict.fromkeys(files, "encrypted")


def test_a_member_under_another_password_keeps_its_archive_blocked(scan, folder):
    script = "zip -P one out.zip a.txt && zip -P two out.zip b.txt"
    mixed = through(["sh", "-c", script], {"a.txt": PROSE, "b.txt": MARKED}, "out.zip")
    (path := folder / "password").write_text("one")
    report = scan({"mixed.zip": mixed}, "--password-file", path)["mixed.zip"]
    assert (report["reason"], report["scan"]["where"]) == ("encrypted", ["mixed.zip", "b.txt"])
