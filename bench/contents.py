"""What the generated documents say and show. The same seed gives the same contents."""

import io
import random
import textwrap
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

FONT = next(Path("/usr/share/fonts").rglob("LiberationSerif-Regular.ttf"))


@cache
def followers() -> dict[str, list[str]]:
    """Which word follows which, in the English that every Debian system has."""
    licences = sorted(Path("/usr/share/common-licenses").iterdir())
    words = " ".join(path.read_text() for path in licences).split()
    following = defaultdict(list)
    for word, after in zip(words, words[1:] + words[:1]):
        following[word].append(after)
    return following


def prose(chance: random.Random, length: int) -> str:
    words = ["The"]
    while len(words) < length:
        words.append(chance.choice(followers()[words[-1]]))
    return " ".join(words)


def table(chance: random.Random, rows: int) -> list[list[str | float]]:
    def row() -> list[str | float]:
        day = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        amounts = [round(chance.lognormvariate(4, 1.5), 2) for _ in range(3)]
        return [f"INV-{chance.randrange(10**6)}", day, prose(chance, 5), *amounts]

    return [row() for _ in range(rows)]


def noise(chance: random.Random, mode: str, size: tuple[int, int]) -> Image.Image:
    return Image.frombytes(mode, size, chance.randbytes(size[0] * size[1] * len(mode)))


def saved(picture: Image.Image, kind: str, **options: Any) -> bytes:
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def photo(chance: random.Random, width: int) -> bytes:
    """Shapes, detail and grain, which compress about as well as a photograph does."""
    size = (width, width * 3 // 4)
    picture = noise(chance, "RGB", (8, 6)).resize(size, Image.BICUBIC)
    for scale, weight in ((12, 0.25), (2, 0.06)):
        detail = noise(chance, "RGB", (size[0] // scale, size[1] // scale))
        picture = Image.blend(picture, detail.resize(size, Image.BILINEAR), weight)
    return saved(picture, "JPEG", quality=85)


def printed(chance: random.Random, size: tuple[int, int], font_size: int) -> Image.Image:
    page = Image.new("L", size, 255)
    lines = textwrap.wrap(prose(chance, 450), 85)
    font = ImageFont.truetype(str(FONT), font_size)
    ImageDraw.Draw(page).multiline_text((size[0] // 12,) * 2, "\n".join(lines), 0, font, spacing=9)
    return page


def screenshot(chance: random.Random) -> bytes:
    screen = printed(chance, (1440, 900), 18).convert("RGB")
    screen.paste(Image.open(io.BytesIO(photo(chance, chance.randrange(120, 400)))), (950, 120))
    return saved(screen, "PNG")


def scanned_page(chance: random.Random) -> Image.Image:
    """A4 at 150 dots an inch, a little crooked and a little grey."""
    page = printed(chance, (1240, 1754), 26).rotate(chance.uniform(-1, 1), fillcolor=255)
    grain = noise(chance, "L", page.size).point(lambda value: value // 24)
    return ImageChops.subtract(page.filter(ImageFilter.SMOOTH), grain)
