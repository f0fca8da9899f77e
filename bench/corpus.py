"""A mix of documents as people upload them, no two alike. LibreOffice writes the office files."""

import base64
import csv
import io
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from email.message import EmailMessage
from html import escape
from pathlib import Path

from contents import photo, prose, saved, scanned_page, screenshot, table
from measuring import WORK

Writer = Callable[[random.Random], bytes]


def flat_document(kind: str, body: str) -> bytes:
    """OpenDocument as one XML file, which LibreOffice converts to each of the other formats."""
    names = {"draw": "drawing", "svg": "svg-compatible", "fo": "xsl-fo-compatible"}
    names |= {name: name for name in ("office", "text", "table", "style")}
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in names.items()
    )
    return (
        f'<?xml version="1.0"?><office:document {spaces} office:version="1.3"'
        f' office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:body>'
        f"<office:{kind}>{body}</office:{kind}></office:body></office:document>"
    ).encode()


def some(chance: random.Random, median: float) -> int:
    """Most documents are short, and a few are long."""
    return max(1, round(median * min(chance.lognormvariate(0, 0.9), 8)))


def paragraph(chance: random.Random, words: int) -> str:
    return f"<text:p>{escape(prose(chance, words))}</text:p>"


def frame(content: str, top: int) -> str:
    place = f'svg:x="2cm" svg:y="{top}cm" svg:width="12cm" svg:height="9cm"'
    return f'<draw:frame text:anchor-type="as-char" {place}>{content}</draw:frame>'


def picture_frame(chance: random.Random) -> str:
    data = base64.b64encode(photo(chance, chance.randrange(300, 900))).decode()
    return frame(f"<draw:image><office:binary-data>{data}</office:binary-data></draw:image>", 9)


def table_element(chance: random.Random, rows: int) -> str:
    def cell(value: str | float) -> str:
        number = f'office:value-type="float" office:value="{value}"' * isinstance(value, float)
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell {number}>{text}</table:table-cell>"

    lines = ("".join(map(cell, row)) for row in table(chance, rows))
    body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    columns = '<table:table-column table:number-columns-repeated="6"/>'
    return f"<table:table>{columns}{body}</table:table>"


def letter(chance: random.Random) -> bytes:
    blocks = [paragraph(chance, some(chance, 60)) for _ in range(some(chance, 25))]
    blocks += [table_element(chance, some(chance, 8)) for _ in range(chance.randrange(3))]
    blocks += [f"<text:p>{picture_frame(chance)}</text:p>" for _ in range(chance.randrange(3))]
    chance.shuffle(blocks)
    return flat_document("text", "".join(blocks))


def workbook(chance: random.Random) -> bytes:
    sheets = (table_element(chance, some(chance, 150)) for _ in range(chance.randint(1, 3)))
    return flat_document("spreadsheet", "".join(sheets))


def presentation(chance: random.Random) -> bytes:
    def slide() -> str:
        text = frame(f"<draw:text-box>{paragraph(chance, 30)}</draw:text-box>", 1)
        picture = picture_frame(chance) if chance.random() < 0.4 else ""
        return f"<draw:page>{text}{picture}</draw:page>"

    return flat_document("presentation", "".join(slide() for _ in range(some(chance, 8))))


def scan(chance: random.Random) -> bytes:
    first, *others = (scanned_page(chance) for _ in range(some(chance, 1.5)))
    return saved(first, "PDF", save_all=True, append_images=others, resolution=150, quality=60)


def export(chance: random.Random) -> bytes:
    csv.writer(text := io.StringIO()).writerows(table(chance, some(chance, 500)))
    return text.getvalue().encode()


def mail(chance: random.Random, attachments: list[Path]) -> bytes:
    message, text = EmailMessage(), prose(chance, some(chance, 120))
    message["From"], message["To"] = "sales@example.org", "office@example.com"
    message["Subject"], message["Date"] = prose(chance, 6), "Mon, 2 Mar 2026 10:00:00 +0100"
    message.set_content(text)
    message.add_alternative(f"<html><body><p>{escape(text)}</p></body></html>", subtype="html")
    for path in attachments:
        message.add_attachment(path.read_bytes(), "application", "octet-stream", filename=path.name)
    return bytes(message)


# How many of 100 documents have each name, what writes them, and what it writes if LibreOffice
# has to convert that. Mail and ZIP archives make up the rest.
MIX: dict[str, tuple[int, Writer, str | None]] = {
    "letter.pdf": (25, letter, "fodt"),
    "scan.pdf": (10, scan, None),
    "letter.docx": (14, letter, "fodt"),
    "workbook.xlsx": (8, workbook, "fods"),
    "slides.pptx": (4, presentation, "fodp"),
    "letter.doc": (4, letter, "fodt"),
    "workbook.xls": (3, workbook, "fods"),
    "slides.ppt": (2, presentation, "fodp"),
    "photo.jpg": (12, lambda chance: photo(chance, chance.randrange(800, 2600)), None),
    "screen.png": (6, screenshot, None),
    "export.csv": (4, export, None),
}
MAILS, ARCHIVES, FILES_IN_EACH = 5, 3, 3
HUNDREDS = 2


def write_kind(folder: Path, name: str, count: int) -> list[Path]:
    _, writer, source = MIX[name]
    paths = [folder / f"{number:03}-{name}" for number in range(count)]
    sources = [path.with_suffix(f".{source}") if source else path for path in paths]
    for path, written in zip(paths, sources):
        written.write_bytes(writer(random.Random(path.name)))
    if source:
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        conversion = ["--headless", "--convert-to", paths[0].suffix[1:], "--outdir", str(folder)]
        subprocess.run(["soffice", profile, *conversion, *sources], check=True, capture_output=True)
    return paths


def write_corpus(work: Path, folder: Path) -> None:
    chance, spare = random.Random(1), []
    for name, (share, *_) in MIX.items():
        # What goes into a mail or an archive is not uploaded by itself as well.
        more = -(-share * (MAILS + ARCHIVES) * FILES_IN_EACH * HUNDREDS // 90)
        paths = write_kind(work, name, share * HUNDREDS + more)
        spare += paths[:more]
        for path in paths[more:]:
            path.rename(folder / path.name)
    chance.shuffle(spare)
    for number in range(MAILS * HUNDREDS):
        attachments = [spare.pop() for _ in range(chance.randint(1, FILES_IN_EACH))]
        (folder / f"{number:03}-mail.eml").write_bytes(mail(chance, attachments))
    for number in range(ARCHIVES * HUNDREDS):
        members = [spare.pop() for _ in range(FILES_IN_EACH + 1)]
        subprocess.run(["zip", "-qj", folder / f"{number:03}-files.zip", *members], check=True)


def generated_documents() -> Path:
    """Their folder. They are written once, which takes a few minutes."""
    if not (folder := WORK / "documents").exists():
        print(f"Writing {100 * HUNDREDS} documents into {folder}", flush=True)
        with tempfile.TemporaryDirectory(prefix="aid-bench-") as work:
            (staged := Path(work, "documents")).mkdir()
            write_corpus(Path(work), staged)
            WORK.mkdir(parents=True, exist_ok=True)
            shutil.move(staged, folder)
    return folder
