"""Harmless files that tell an honest "clean" from a careless one.

BASIC_MARKED    name -> make(); holds MARKER somewhere, so it may never end clean
BASIC_ORDINARY  name -> make(); must end clean
WRAPPINGS       name -> wrap(body); must end malicious around MARKED and clean around PROSE
UNREADABLE      name -> (make(), reason); harmless, but cannot be read to the end
LOOKALIKES      name -> make(); resembles something suspect and must end clean
"""

from .archives import tar_of
from .basic import BASIC_MARKED, BASIC_ORDINARY
from .lookalikes import LOOKALIKES
from .payloads import MARKED, MARKER, PROSE, write_signatures
from .pdfs import pdf_of
from .unreadable import UNREADABLE
from .wrappings import WRAPPINGS
from .zips import nested_zip, zip_of

__all__ = [
    "BASIC_MARKED",
    "BASIC_ORDINARY",
    "LOOKALIKES",
    "MARKED",
    "MARKER",
    "PROSE",
    "UNREADABLE",
    "WRAPPINGS",
    "nested_zip",
    "pdf_of",
    "tar_of",
    "write_signatures",
    "zip_of",
]
