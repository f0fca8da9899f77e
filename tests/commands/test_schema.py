"""sql/schema.sql is what the migrations and the commands come to."""

import re

from harness import AID
from schema_file import HEADER, PATH, current_schema

VIEW = re.compile(r"^CREATE VIEW.*?;$", re.MULTILINE | re.DOTALL)


def comparable(schema):
    """From version 16 on, PostgreSQL leaves out a view's table names where it can."""
    return VIEW.sub(lambda view: re.sub(r"\b(?!aid\.)\w+\.", "", view[0]), schema).splitlines()


def test_schema_file_is_current():
    advice = "sql/schema.sql is stale: run `./dev schema`, and commit the result"
    assert comparable(PATH.read_text()) == comparable(current_schema()), advice


def test_schema_file_is_not_in_the_program():
    assert HEADER.encode() not in AID.read_bytes()
