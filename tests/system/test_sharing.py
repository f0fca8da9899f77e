"""How a worker shares its slots, cores and memory between workspaces."""

import lzma
import os
import signal
import struct
from bz2 import compress

import pytest
from harness import IS_SANITIZED, outcome, pause, until
from samples import PROSE
from test_sandbox import launcher_of

MIB = 1 << 20


def test_a_flood_of_files_that_never_finish_keeps_nobody_out(start_on, clamd):
    stack = start_on(clamd.address, AID_WORKER_SLOTS=8)
    pause(launcher := launcher_of(stack))
    flood = [stack.client.upload(compress(b"%d" % number + PROSE)) for number in range(120)]

    def count(condition):
        joined = "aid.background_job AS job JOIN aid.domain_event_outbox AS event USING (job_id)"
        return len(stack.sql(f"SELECT job_id FROM {joined} WHERE {condition}"))

    until(lambda: count("job.status = 'running'") == 6)
    quiet = stack.new_client("quiet")
    for number in range(100):
        assert outcome(quiet.scanned(b"note %d" % number)) == ("clean", None)
    assert count("job.status = 'queued' AND event.status = 'dispatched'") < 64 + 16

    os.kill(launcher, signal.SIGCONT)
    assert {outcome(stack.client.verdict(version)) for version in flood} == {("clean", None)}
    assert count("attempts > 1") == 0


def needing_memory(size):
    """An LZMA stream whose decoder keeps all that it has made."""
    packed = lzma.compress(bytes(size), lzma.FORMAT_ALONE, preset=0)
    return packed[:1] + struct.pack("<I", 256 * MIB) + packed[5:]


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer's own memory would count")
def test_files_take_turns_for_memory_and_one_that_needs_more_is_too_large(start_on, clamd):
    clamd.restart(StreamMaxLength="200M", MaxFileSize="200M", MaxScanSize="800M")
    stack = start_on(clamd.address, AID_WORKER_MEMORY="192MiB", AID_MAX_SCAN_SIZE="200MiB")
    fitting, too_large = needing_memory(70 * MIB), needing_memory(190 * MIB)
    stack.operate("job", "pause", "scan")
    versions = [stack.client.upload(body) for body in [fitting] * 3 + [too_large]]
    stack.operate("job", "resume", "scan")
    outcomes = [outcome(stack.client.verdict(version)) for version in versions]
    assert outcomes == [("clean", None)] * 3 + [("unscannable", "too_large")]
    assert stack.metric("aid_memory_budget_bytes") == 192 * MIB
    assert stack.metric("aid_memory_waits_total") > 0
