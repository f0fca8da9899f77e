"""Claims, leases and budgets, which every kind of job shares."""

from datetime import timedelta
from uuid import uuid4

import pytest
from actors import Job, claim_together, finish_together, outcomes, report


@pytest.fixture
def job(db, own):
    return Job(db, own.upload())


def test_every_id_of_a_wakeup_must_agree_with_the_job(db, own, other, job):
    neighbour = Job(db, own.upload()).wakeup
    for forged in (
        {"job_id": uuid4()},
        {"workspace_id": other.id},
        {"event_id": neighbour.event_id},
        {"event_type": "document_version.text_requested"},
    ):
        assert job.ask(**forged)[::5] == ("poison", None), forged
    assert job.claim(kind="text", event_type="document_version.text_requested") == "poison"
    assert job.state == ("queued", 0)


def test_only_a_grant_tells_where_the_bytes_are(db, own, job):
    claim = job.ask()
    assert (claim.outcome, claim.attempt, claim.subject["size"]) == ("granted", 1, 10)
    assert job.ask()[:2] == ("granted_again", 1)
    assert job.rival().ask()[::5] == ("leased", None)
    fresh = Job(db, own.upload())
    ids = [[a, b] for a, b in zip((*job.wakeup, uuid4()), (*fresh.wakeup, fresh.token))]
    claims = db.as_worker("scan", "claim_jobs", *ids, "1h", False)
    assert [bool(row.subject) for row in claims] == [False, True]
    assert job.state == ("running", 1)


def test_one_of_two_copies_in_a_batch_is_granted(job):
    assert claim_together(job, job.rival()) == ["granted", "busy"]
    ended = finish_together((job, report(), None), (job, report("malicious"), None))
    assert outcomes(ended) == ["succeeded", "busy"]
    assert (job.rival().claim(), job.state) == ("finished", ("succeeded", 1))


def test_no_job_command_waits_for_a_row(db, own, job):
    running = Job(db, own.upload()).start(lease="1min")
    before = running.row
    with db.locked("background_job"):
        assert db.without_waiting(job.claim) == "busy"
        assert db.without_waiting(running.renew) == "busy"
        assert db.without_waiting(lambda: running.finish(report())) == "busy"
    assert (job.state, running.row) == (("queued", 0), before)


def test_worker_of_another_kind_cannot_even_lock_a_job(db, job):
    with db.uncommitted(lambda: job.claim(kind="text")):
        assert job.claim() == "granted"
    assert (job.renew(kind="text"), job.finish(kind="text")) == ("lease_lost", "lease_lost")
    assert job.read("text") == []


def test_paused_kind_starts_nothing(db, own, job):
    (paused,) = db.pause_kind("scan", True)
    assert paused.paused_at and db.count("job_kind WHERE paused_at IS NOT NULL") == 1
    assert (job.claim(), own.read_version(job.version)[0].security_status) == ("paused", "pending")
    resumptions = "SELECT resumed_at FROM aid.job_kind WHERE resumed_at IS NOT NULL"
    db.pause_kind("scan", True)
    assert db.column(resumptions) == []
    db.pause_kind("scan", False)
    resumed = db.column(resumptions)
    db.pause_kind("scan", False)
    assert len(resumed) == 1 and db.column(resumptions) == resumed
    assert job.claim() == "granted"


def test_failed_attempt_waits_out_its_backoff_and_its_token_is_spent(db, job):
    assert job.start().finish(error="broken") == "retry"
    assert (job.finish(report()), job.rival().claim()) == ("too_early", "too_early")
    db.pass_time("6s")
    assert (job.claim(), job.renew()) == ("busy", "lease_lost")
    assert job.rival().ask()[:4:3] == ("granted", "broken")
    assert (job.finish(report()), job.state) == ("lease_lost", ("running", 2))


def test_only_the_current_token_renews_or_finishes(db, job):
    assert job.finish(report()) == "lease_lost"
    job.start(lease="1s")
    lease = job.row.lease_until
    assert (job.rival().renew(), job.rival().finish(report())) == ("lease_lost", "lease_lost")
    assert job.row.lease_until == lease
    db.pass_time("2s")
    assert job.renew() == "renewed"
    assert (job.finish(report()), job.finish(report("malicious"))) == ("succeeded", "finished")
    assert job.row.finished_at


def test_lease_ends_with_its_attempt_at_the_latest(db, job):
    row = job.start().row
    assert row.lease_until == row.attempt_deadline == row.updated_at + timedelta(minutes=15)
    job.renew()
    assert job.row.lease_until == row.attempt_deadline
    db.pass_time("16min")
    assert job.rival().ask(alone=True)[:4:3] == ("granted", "attempt_timeout")


def test_repeated_claim_renews_its_lease_unless_that_has_run_out(db, own, job):
    job.start(lease="1min")
    first = job.row.lease_until
    db.pass_time("30s")
    assert job.claim(lease="1min") == "granted_again" and job.row.lease_until >= first
    db.pass_time("2min")
    assert job.claim() == "must_run_alone" and job.row.lease_until < first


def test_job_whose_worker_was_lost_runs_alone(db, own, job):
    job.start(lease="1s")
    db.pass_time("2s")
    assert job.rival().claim() == "must_run_alone"
    assert claim_together(job.rival(), Job(db, own.upload()), alone=True)[0] == "must_run_alone"
    assert job.rival().ask(alone=True)[:4:3] == ("granted", "worker_lost")


@pytest.mark.parametrize("lease, verdict", [("1s", "failed"), ("1h", "timed_out")])
def test_crashes_use_up_the_budget(db, own, job, lease, verdict):
    for _ in range(5):
        job.start(lease=lease, alone=True)
        db.pass_time("1h")
    assert job.rival().claim(alone=True) == "exhausted"
    assert (job.state, job.row.is_open) == (("needs_attention", 5), True)
    assert own.read_version(job.version)[0].security_status == verdict
    assert job.rival().claim() == "finished"
    (incident,) = db.column("SELECT event_id FROM aid.domain_event_outbox WHERE bypasses_window")
    assert job.claim(event_id=incident) == "poison"


def test_job_that_is_exhausted_twice_has_one_incident(db, job):
    job.exhaust()
    db.sql("UPDATE aid.background_job SET status = 'queued'")
    assert job.rival().claim() == "exhausted"
    assert db.count("domain_event_outbox WHERE bypasses_window") == db.count("fact") == 1


def test_kind_may_end_without_an_incident(db, own):
    own.webhook()
    assert not Job(db, own.scanned(), "webhook").exhaust().row.is_open
    job = Job(db, own.scanned(), "webhook").start()
    assert (job.finish(error="nothing_to_send"), job.state) == ("cancelled", ("cancelled", 1))


def test_full_lane_defers_a_job_without_charging_it(db, own):
    own.webhook()
    db.set_policy("webhook", "lane_width = 3")
    first, *others, last = [Job(db, own.scanned(), "webhook") for _ in range(4)]
    first.start(lease="10s")
    assert claim_together(first.rival(), *others, last) == [
        "leased",
        "granted",
        "granted",
        "crowded",
    ]
    assert last.state == ("queued", 0)
    db.pass_time("11s")
    assert last.claim() == "granted", "an expired lease takes no room"


def test_lane_is_one_kinds_in_one_document(db, own):
    own.rule()
    own.change_workspace({"extract_text": True})
    first = own.scanned()
    Job(db, first, "text").start()
    Job(db, own.scanned(), "automation").start()
    Job(db, first, "automation").start()
    assert Job(db, own.scanned(first), "automation").claim() == "crowded"


def test_lane_is_failing_from_a_failure_until_a_success(db, own):
    own.webhook()
    jobs = [Job(db, own.scanned(), "webhook").start() for _ in range(3)]
    for job in jobs[:2]:
        assert job.finish(error="http_500") == "retry"
    assert jobs[2].rival().finish() == "lease_lost"
    assert db.count("failing_lane") == 1
    jobs[2].finish()
    assert db.count("failing_lane") == 0


def test_migrate_changes_only_what_a_kind_lets_it(db):
    db.sql(
        "SELECT aid.set_job_policy(2, '1min', '1h'); SELECT aid.set_job_policy(NULL, NULL, NULL)"
    )
    policies = db.sql(
        "SELECT max_attempts, first_backoff::text, attempt_timeout::text FROM aid.job_kind"
        " WHERE kind IN ('automation', 'scan') ORDER BY kind"
    )
    assert policies == [(10, "00:00:00.25", "00:01:00"), (2, "00:01:00", "01:00:00")]
