"""The scan worker and `aid scan` give one verdict, and name the same deciding part."""

from concurrent.futures import ThreadPoolExecutor

from samples import MARKED, PROSE, UNREADABLE, WRAPPINGS, mail, office, pdfs, tar_of, zip_of
from samples.archives import seven_zip
from samples.compressors import gz, xz
from samples.zips import with_raw_name, zipcrypto
from scan_command import reports_of

INVOICES = zip_of({"readme.txt": PROSE, "2026/a.exe": MARKED})
WHERE = {
    "mail.eml": (mail.with_attachment(b"invoices.zip", INVOICES), ["invoices.zip", "2026/a.exe"]),
    "backup.tar.gz": (tar_of({"a.txt": PROSE, "b.xz": xz(MARKED)}), ["b.xz"]),
    "note.gz": (gz(MARKED), []),
    "copies.zip": (zip_of({"first.zip": INVOICES, "b.zip": INVOICES}), ["first.zip", "2026/a.exe"]),
    "folder.7z": (seven_zip({"résumé 😀.txt": MARKED}), ["résumé 😀.txt"]),
    "old-name.zip": (with_raw_name(MARKED, "résumé.txt".encode("cp437")), ["résumé.txt"]),
    "odd-name.zip": (
        zip_of({"<b>\x1b[2J\n" + "é" * 200: MARKED}),
        ["<b> [2J " + "é" * 89 + "…" + "é" * 32],
    ),
    "outlook.msg": (office.outlook_message("Übersicht.xz", xz(MARKED)), ["Übersicht.xz"]),
    "attached.pdf": (pdfs.with_attachment(b"a.zip", zipcrypto(PROSE)), ["a.zip", "note.txt"]),
    "cut.zip": (zip_of({"a.txt": PROSE, "b.gz": gz(PROSE)[:-9]}), ["b.gz"]),
    "harmless.zip": (zip_of({"a.txt": PROSE}), None),
}


def agreed_reports(files, client, clamd):
    reports = reports_of(files, AID_CLAMD_ADDRESS=clamd.address)
    with ThreadPoolExecutor(4) as pool:
        versions = pool.map(client.scanned, files.values(), files)
    for name, version in zip(files, versions):
        report = reports[name]
        for member in ("security_status", "reason"):
            assert report[member] == version[member], name
        assert report["scan"] == {key: version["scan"][key] for key in report["scan"]}, name
    return reports


def test_the_command_and_the_worker_agree(start, clamd):
    # A crash of the inspector shows at once, and is not retried away.
    settings = {"AID_CLAMD_ADDRESS": clamd.address, "AID_MAX_ATTEMPTS": 1}
    client = start(settings, scanner="clamd").client

    reports = agreed_reports({name: body for name, (body, _) in WHERE.items()}, client, clamd)
    assert {name: report["scan"]["where"] for name, report in reports.items()} == {
        name: None if where is None else [name, *where] for name, (_, where) in WHERE.items()
    }
    agreed_reports({name: wrap(MARKED) for name, wrap in WRAPPINGS.items()}, client, clamd)
    agreed_reports({name: make() for name, (make, _) in UNREADABLE.items()}, client, clamd)
    assert client.post(iter([bytes((100 << 20) + 1)])).problem == (413, "upload-too-large")
