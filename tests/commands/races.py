"""Runs two commands against each other, in every way in which the second can get between."""

import re
from functools import cache

from contest import set_scene

TIME = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.]+(Z|[+-]\d\d(:\d\d)?)")
ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}([0-9a-f]{32})?")
END = "its commit"


class Races:
    def __init__(self, db):
        self.db = db
        db.restore("empty")
        self.acts = set_scene(db)
        db.keep("contested")
        self.rows = set(self.without_times(db.every_row()))
        self.known = {found[0] for found in ID.finditer("\n".join(self.rows))}
        self.touched = cache(self.trace)

    def without_times(self, lines):
        return TIME.sub("", "\n".join(lines)).split("\n")

    def without_new_ids(self, text):
        return ID.sub(lambda found: found[0] if found[0] in self.known else "new", text)

    def outcome(self, *answers):
        """The answers, and the rows that have gone or come."""
        assert self.db.violations() == [] or self.db.is_tampered
        rows = self.without_times(self.db.every_row())
        changes = [f"- {row}" for row in self.rows.difference(rows)]
        changes += [f"+ {self.without_new_ids(row)}" for row in rows if row not in self.rows]
        told = [
            x if isinstance(x, (int, set)) else self.without_new_ids(TIME.sub("", str(x)))
            for x in answers
        ]
        return *told, sorted(changes)

    def trace(self, name):
        """The rows that an act locks or writes, each as its table and key."""
        told, listening = [], []

        def hear(notice):
            told.append(notice.message_primary)

        def listen(connection):
            connection.execute("SET race.stop_at = 'none, but tell'")
            connection.add_notice_handler(hear)
            listening.append(connection)

        self.db.restore("contested")
        self.db.on_side("tracing", self.acts[name], listen)
        listening[0].remove_notice_handler(hear)
        return set(told)

    def command_of(self, name):
        self.in_turn(name)
        return self.db.last_command

    def shared_rows(self, first, second):
        return sorted(self.touched(first) & self.touched(second))

    def in_turn(self, *names):
        self.db.restore("contested")
        return self.outcome(*(self.acts[name]() for name in names))

    def interrupted(self, first, second, stop):
        """`second` runs for as long as it can, while `first` stands before a row or its END."""
        db, first, second = self.db, self.acts[first], self.acts[second]
        db.restore("contested")
        if stop == END:
            with db.uncommitted(first) as answer:
                rival = db.start(second)
            return self.outcome(answer, rival.result())

        with (gate := db.connection("admin", "gate")).transaction():
            gate.execute("SELECT pg_advisory_xact_lock(1)")
            stopped = db.start(
                first, "first", lambda own: own.execute(f"SET race.stop_at = '{stop}'")
            )
            rival = db.start(second)
        rival.exception()
        return self.outcome(stopped.result(), rival.result())
