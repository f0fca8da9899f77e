"""Stored bytes that are not the uploaded ones, and the digests by block that show it."""

import pytest
from actors import DIGEST, Job, extraction, report

BLOCKS = [bytes([number]) * 32 for number in range(4)]


def is_damaged(tenant, upload):
    version = tenant.read_version(upload.version)[0]
    assert not (version.damaged_at and version.is_released)
    return version.damaged_at is not None


def test_damage_closes_the_gate_until_the_digest_is_confirmed(db, own):
    upload, spared = own.extract(own.scanned(), "invoice"), own.scanned()
    own.report_blob_damage(upload.blob, "rotten")
    since = own.read_version(upload.version)[0].damaged_at
    (gate,) = own.open_content(upload.version)
    assert (gate.is_released, gate.reason, gate.generation) == (False, "content_damaged", "rotten")
    (derived,) = own.open_derived(upload.version, False)
    assert (derived.state, derived.content) == ("closed", None)
    assert not own.request_text(upload.version, "test")[0].is_released
    assert own.search("invoice") == own.read_block_digests(upload.version, 0, 1) == []
    assert db.rescan_versions([upload.version]) == [(None, "released")]
    assert not is_damaged(own, spared)

    own.confirm_blob_generation(upload.blob, b"other", "2")
    own.report_blob_damage(upload.blob, "worse")
    assert own.read_version(upload.version)[0].damaged_at == since
    own.confirm_blob_generation(upload.blob, DIGEST, "2")
    assert own.open_content(upload.version)[0].is_released and own.search("invoice")


def test_restored_blob_of_a_withdrawn_version_stays_closed(own):
    upload = own.withdraw(own.scanned())
    own.report_blob_damage(upload.blob, "rotten")
    assert own.open_content(upload.version)[0].reason == "withdrawn"
    own.confirm_blob_generation(upload.blob, DIGEST, "2")
    assert not own.is_served(upload)


@pytest.mark.parametrize(
    "ending, finds_damage",
    [
        ({"result": report(sha256="00" * 32)}, True),
        ({"error": "digest_mismatch"}, True),
        ({"error": "engine_timeout"}, False),
        ({"result": report()}, False),
    ],
)
def test_recheck_that_reads_other_bytes_records_damage(db, own, ending, finds_damage):
    job = own.recheck(upload := own.scanned()).start()
    assert job.rival().finish(**ending) == "lease_lost" and not is_damaged(own, upload)
    job.finish(**ending)
    assert (is_damaged(own, upload), db.count("hold")) == (finds_damage, 0)
    assert own.open_content(upload.version)[0].generation == ("" if finds_damage else "1")


def test_only_a_recheck_with_the_right_digest_ends_the_damage(own):
    own.report_blob_damage((upload := own.scanned()).blob, "rotten")
    own.recheck(upload).run(report("unscannable", sha256=None, by_setting=True))
    job = own.recheck(upload).start()
    job.rival().finish(report())
    assert is_damaged(own, upload)
    job.finish(report())
    assert not is_damaged(own, upload)


@pytest.mark.parametrize("status", ["clean", "unscannable"])
def test_clean_rescan_ends_the_damage(db, own, status):
    own.report_blob_damage((origin := own.withdraw(own.scanned())).blob, "rotten")
    Job(db, successor := own.rescan(origin)).run(report(status))
    assert is_damaged(own, successor) == (status != "clean")


def test_text_worker_records_damage_and_its_end(db, own):
    own.request_text((upload := own.scanned()).version, "test")
    job = Job(db, upload, "text").start()
    assert job.finish(error="blob_altered") == "retry" and is_damaged(own, upload)
    db.pass_time("1h")
    job.run(extraction("restored"))
    assert own.open_derived(upload.version, False)[0].content == "restored"


def test_block_digests_are_read_by_the_page_and_only_through_the_gate(db, own):
    small, large = own.scanned(), own.scanned(block_digests=b"".join(BLOCKS))
    assert db.count("block_digests") == 1
    assert own.read_block_digests(small.version, 0, 2) == [(None,)]
    assert own.read_block_digests(large.version, 1, 2) == [(b"".join(BLOCKS[1:3]).hex(),)]
    assert own.read_block_digests(own.withdraw(large).version, 0, 2) == []
    own.erase(large)
    assert db.count("block_digests") == 0


def test_block_digests_are_added_once_and_never_after_a_deletion(db, own):
    upload, deleted = own.scanned(), own.delete(own.scanned())
    for digests in BLOCKS[:2]:
        own.store_block_digests(upload.blob, digests)
    own.store_block_digests(deleted.blob, BLOCKS[0])
    assert db.sql("SELECT blob_id, digests FROM aid.block_digests") == [(upload.blob, BLOCKS[0])]


def test_block_digests_wait_for_a_deletion_that_is_under_way(db, own):
    upload = own.scanned()
    with db.uncommitted(lambda: own.delete(upload)):
        storing = db.start(lambda: own.store_block_digests(upload.blob, BLOCKS[0]))
    storing.result()
    assert db.count("block_digests") == 0


def test_rescan_of_a_sound_blob_does_not_wait_for_its_row(db, own):
    job = Job(db, own.rescan(origin := own.scanned(status="unscannable"))).start()
    with db.locked("blob WHERE blob_id = %s", origin.blob):
        assert db.without_waiting(lambda: job.finish(report())) == "succeeded"
