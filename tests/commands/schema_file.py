"""Writes sql/schema.sql from the catalog of a database that `aid migrate` has just made."""

import re
import tempfile
from pathlib import Path

from harness import ROOT, aid
from postgres import Postgres

PATH = ROOT / "sql/schema.sql"
HEADER = """\
-- The current schema, for reading. `./dev schema` writes this file, and nothing runs it: to change
-- the schema, add a migration. The reasons for what is here are in sql/migrations, and the bodies
-- of the commands in sql/commands. The role aid_owner owns everything.
"""
# How a person writes what PostgreSQL spells out.
SHORTER = {
    r"timestamp with time zone": "timestamptz",
    r"\( SELECT (aid\.(\w+)\(\)) AS \2\)": r"(SELECT \1)",
    r"(?<=')::text\b(?!\[)": "",
    r" +\n": "\n",
}


def current_schema():
    with tempfile.TemporaryDirectory(prefix="aid-test-") as root:
        server = Postgres(root, fsync="off")
        try:
            migrated = aid("migrate", AID_DATABASE_URL=server.url())
            assert migrated.returncode == 0, migrated.stderr
            commands = [path.stem for path in ROOT.glob("sql/commands/*/*.sql")]
            query = Path(__file__).with_name("describe_schema.sql").read_text()
            server.sql("SET search_path = pg_catalog")
            blocks = server.sql(query, commands)
        finally:
            server.stop()
    text = HEADER + "".join(f"\n{block.strip()}\n" for (block,) in blocks)
    for pattern, shorter in SHORTER.items():
        text = re.sub(pattern, shorter, text)
    return text


if __name__ == "__main__":
    PATH.write_text(current_schema())
