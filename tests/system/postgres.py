"""A PostgreSQL of a test's own, set up as `aid provision` sets up a production one."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psycopg
from harness import PATIENCE, WITNESS, aid, as_ordinary_user, rows_of
from servers import Server, free_port

PASSWORD = "only-for-tests"
PROGRAMS = max(
    Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3])
).parent


class Postgres(Server):
    admin = None

    def __init__(self, folder, **settings):
        self.folder, self.port, self.settings = Path(folder) / "postgres", free_port(), settings
        self.folder.mkdir()
        self.folder.parent.chmod(0o755)
        self.options = {"cwd": self.folder, **as_ordinary_user(self.folder)}
        (self.folder / "password").write_text(PASSWORD)
        subprocess.run(
            [PROGRAMS / "initdb", "data", "--username=postgres", "--pwfile=password", "--no-sync"]
            + ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C.UTF-8"],
            stdout=subprocess.DEVNULL,
            check=True,
            **self.options,
        )
        self.start()
        with self.connect("postgres") as admin:
            admin.execute("CREATE DATABASE aid")

    def start(self):
        settings = {"port": self.port, "listen_addresses": "127.0.0.1", **self.settings}
        flags = [f"--{name}={value}" for name, value in settings.items()]
        self.launch(PROGRAMS / "postgres", "-D", "data", "--unix_socket_directories=", *flags)

    def answers(self):
        with suppress(psycopg.OperationalError), self.connect("postgres"):
            return True

    def stop(self):
        """As in a crash: nothing is written on the way out, and the next start recovers."""
        if self.process:
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, signal.SIGQUIT)
            self.process.wait(PATIENCE)
            self.process = self.admin = None

    def url(self, database="aid"):
        return f"postgresql://postgres:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def connect(self, database="aid"):
        return psycopg.connect(self.url(database), autocommit=True)

    def sql(self, statement, *parameters):
        if not self.admin or self.admin.closed:
            self.admin = self.connect()
        return rows_of(self.admin, statement, parameters)

    def provision(self, blob_dir, **settings):
        """Migrates, and returns the URL of each login."""
        credentials = self.folder / "credentials"
        result = aid(
            *("provision", "--credentials", credentials),
            AID_DATABASE_URL=self.url(),
            AID_BLOB_DIR=blob_dir,
            **settings,
        )
        assert result.returncode == 0, result.stderr
        self.sql(WITNESS)
        urls = {path.stem: path.read_text().strip() for path in credentials.iterdir()}
        return urls | {"admin": self.url()}
