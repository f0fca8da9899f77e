"""Kills and stops real processes under load, and checks the promises after each blow.

Usage: storm.py [KILLS [SEED]]
"""

import os
import random
import signal
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from itertools import cycle

from deployment import COMMANDS, KIND_OF, Deployment
from harness import pause, until
from load import Load
from postgres import Postgres


class Storm:
    def __init__(self, deployment, load):
        self.deployment, self.load, self.blows = deployment, load, Counter()

    def is_at_work(self, login):
        return self.deployment.sql(
            "SELECT FROM aid.background_job WHERE is_open AND kind = %s AND lease_until > now()",
            KIND_OF.get(login),
        )

    def catch_at_work(self, login):
        self.load.advance(self.load.random.randint(2, 5))
        if login in KIND_OF:
            until(lambda: self.is_at_work(login) or self.load.is_idle)

    def count(self, blow):
        self.blows[blow] += 1
        self.deployment.assert_running()
        self.deployment.check()

    def kill(self, login):
        self.catch_at_work(login)
        self.deployment.kill(login)
        self.deployment.start(login)
        self.count("SIGKILL")

    def stall(self, login):
        """A twin takes its work over, and it wakes up with what it thought it held."""
        self.catch_at_work(login)
        stalled = self.deployment.processes[login]
        pause(stalled.pid)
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
                twin.wait()
        self.count("SIGSTOP")

    def crash_database(self):
        self.catch_at_work("worker")
        self.deployment.postgres.stop()
        self.deployment.postgres.start()
        self.count("PostgreSQL crash")

    def cut_connections(self):
        self.catch_at_work("worker")
        assert self.deployment.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename LIKE 'aid%'"
        )
        self.count("cut connections")

    def rage(self, kills, dice):
        """Each process in turn. Other blows fall between the kills."""
        victims = dice.sample(list(COMMANDS) + ["api", "worker"], len(COMMANDS) + 2)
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
    deployment = Deployment(folder, postgres)
    cleanup.callback(deployment.stop)
    load = Load(deployment.start(), seed)
    cleanup.callback(load.stop)
    deployment.sql("CHECKPOINT")
    return Storm(deployment, load)


def main(kills="200", seed=str(os.getpid())):
    print(f"Seed {seed}", flush=True)
    with tempfile.TemporaryDirectory(prefix="aid-test-") as folder, ExitStack() as cleanup:
        storm = deploy(folder, cleanup, int(seed))
        storm.rage(int(kills), random.Random(int(seed)))
        verdicts = storm.load.verify()
        repeated = storm.deployment.sql(
            "SELECT kind, sum(attempts - 1) FROM aid.background_job WHERE attempts > 1 GROUP BY 1"
        )
    print(f"No violation after {dict(storm.blows)}")
    print(f"Uploads: {dict(verdicts)}")
    print(f"Attempts that were repeated: {dict(repeated)}")
    print(f"Requests that were repeated: {dict(Counter(storm.load.interruptions))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
