"""Kills and stops real processes under load, and checks the promises after each fault.

Usage: storm.py [KILLS [SEED]]
"""

import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import cycle

from harness import KIND_OF, PATIENCE, pause, until
from load import Load
from postgres import Postgres
from stack import COMMANDS, Stack

# The bucket worker has no work here, and a campaign of its own in bucket_storm.py.
VICTIMS = [login for login in COMMANDS if login != "bucket_worker"]

PROGRESS = """
SELECT job_id, generate_series(1, attempts)::text FROM aid.background_job
UNION ALL
SELECT version_id, security_status FROM aid.document_version WHERE scan_finished_at IS NOT NULL
"""


class Storm:
    def __init__(self, deployment, load):
        self.deployment, self.load, self.faults = deployment, load, Counter()

    def seize(self, login):
        """Stops a process under load, and a worker at a moment when it holds a lease."""
        process, kind = self.deployment.processes[login], KIND_OF.get(login)
        ((began,),) = self.deployment.sql("SELECT now()")

        def holds_a_lease():
            return self.deployment.sql(
                "SELECT FROM aid.background_job"
                " WHERE is_open AND status = 'running' AND kind = %s AND updated_at > %s",
                kind,
                began,
            )

        def is_caught():
            if self.load.is_idle:
                self.load.add(4)
            if kind == "recheck":
                self.load.recheck()
            # Its attempts take milliseconds, so it gets to run for only a few at a time.
            for _ in range(10):
                process.send_signal(signal.SIGCONT)
                time.sleep(self.load.random.random() / 300)
                pause(process.pid)
                if not kind or holds_a_lease():
                    return True

        self.load.advance(self.load.random.randint(2, 5))
        until(is_caught)
        return process

    def count(self, fault):
        self.faults[fault] += 1
        self.deployment.assert_running()
        assert not self.deployment.violations()

    def kill(self, login):
        self.seize(login)
        self.deployment.kill(login)
        self.deployment.start(login)
        self.count("SIGKILL")

    def stall(self, login):
        """A twin takes its work over, and it wakes up with what it thought it held."""
        stalled = self.seize(login)
        try:
            if login != "api":
                self.deployment.start(login)
            ((moment,),) = self.deployment.sql("SELECT now() + '2.5s'")
            self.load.add(4)
            until(lambda: self.deployment.sql("SELECT WHERE now() > %s", moment))
        finally:
            stalled.send_signal(signal.SIGCONT)
            twin, self.deployment.processes[login] = self.deployment.processes[login], stalled
            if twin is not stalled:
                twin.terminate()
                twin.wait(PATIENCE)
        self.count("SIGSTOP")

    def crash_database(self):
        worker = self.seize("worker")
        # The checker's memory would be lost together with a commit.
        seen = self.deployment.sql(PROGRESS)
        self.deployment.postgres.stop()
        self.deployment.postgres.start()
        assert set(seen) <= set(self.deployment.sql(PROGRESS)), "the crash has undone a commit"
        worker.send_signal(signal.SIGCONT)
        self.count("PostgreSQL crash")

    def cut_connections(self):
        self.seize("worker").send_signal(signal.SIGCONT)
        assert self.deployment.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename LIKE 'aid%'"
        )
        self.count("cut connections")

    def run(self, kills, dice):
        """Each process in turn. Other faults fall between the kills."""
        victims = dice.sample(VICTIMS + ["api", "worker"], len(VICTIMS) + 2)
        stalls = cycle(victims)
        others = [lambda: self.stall(next(stalls)), self.crash_database, self.cut_connections]
        for number, victim in zip(range(kills), cycle(victims)):
            self.kill(victim)
            if number % 3 == 2:
                others[number // 3 % 3]()


def deploy(folder, cleanup, seed=1):
    # The default that is worst for a crash: what must last has to ask for the disk itself.
    postgres = Postgres(folder, synchronous_commit="off", wal_writer_delay="10s")
    cleanup.callback(postgres.stop)
    deployment = Stack.deploy(folder, postgres)
    cleanup.callback(deployment.stop)
    load = Load(deployment.start(), seed)
    cleanup.callback(load.stop)
    deployment.sql("CHECKPOINT")
    return Storm(deployment, load)


def main(kills="200", seed=str(os.getpid())):
    print(f"Seed {seed}", flush=True)
    with tempfile.TemporaryDirectory(prefix="aid-test-") as folder, ExitStack() as cleanup:
        storm = deploy(folder, cleanup, int(seed))
        storm.run(int(kills), random.Random(int(seed)))
        verdicts = storm.load.verify()
        repeated = storm.deployment.sql(
            "SELECT kind, sum(attempts - 1) FROM aid.background_job WHERE attempts > 1 GROUP BY 1"
        )
    print(f"No violation after {dict(storm.faults)}")
    print(f"Uploads: {dict(verdicts)}")
    print(f"Attempts that were repeated: {dict(repeated)}")
    print(f"Requests that were repeated: {dict(Counter(storm.load.interruptions))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
