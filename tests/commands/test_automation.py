"""Terms, people's changes, rules and the fence."""

import json

import pytest
from actors import CLEAN, TEXT, Job, finish_together, new_id, outcomes, report, term
from psycopg.errors import IntegrityError, NoDataFound

RENAME = {"action": "rename", "value": "planned.txt"}


def step(action, term_id=None, **more):
    return {"action": action, "term_id": term_id, **more}


def subject(own, upload, on=CLEAN):
    return json.loads(own.read_subject(upload.document, on)[0].payload)


def test_change_counts_only_if_it_changes_something(own):
    kind, tag = own.term("type", "Invoice"), own.term("tag", "Seen")
    field = own.term("field", "number", parent_id=kind, value_kind="text")
    upload = own.upload()
    changes = [step("set_type", kind), step("add_tag", tag), step("set_field", field, value="7")]
    for _ in range(2):
        assert own.change(upload, *changes, RENAME) == "changed"
    document = own.document(upload)
    assert (document.revision, document.name) == (2, "planned.txt")
    assert (document.metadata["tags"], document.metadata["fields"]) == (["Seen"], {"number": "7"})
    assert own.change(upload, step("assign"), revisions=[1]) == "revision_mismatch"
    own.change(upload, step("set_field", field, value="8"), step("assign"))
    assert own.document(upload).metadata["fields"] == {"number": "8"}
    own.change(upload, step("set_field", field))
    assert own.document(upload).metadata["fields"] == {}
    assert own.change(own.delete(upload), RENAME) == "not_found"


def test_change_names_only_terms_that_fit(own, other):
    upload, kind = own.upload(), own.term("type", "Invoice")
    field = own.term("field", "number", parent_id=kind, value_kind="text")
    misfits = [step("add_tag", kind), step("add_tag", other.term("tag", "Theirs"))]
    for misfit in (*misfits, step("set_field", field, value="7")):
        assert own.change(upload, RENAME, misfit) == "conflict"
    assert own.document(upload).name == "a.txt"


def test_terms_are_saved_only_if_nothing_rests_on_them(own):
    used, free = own.term("tag", "Used"), own.term("tag", "Free")
    own.rule(uses=[used])
    assert own.save(removed=[used]) == "used_by_rule"
    assert own.save(removed=[free]) == "saved"
    assert own.save(term("tag", "Free", term_id=free, is_new=False)) == "not_found"
    assert own.save(term("tag", "USED")) == "name_taken"


def test_terms_are_found_by_kind_and_name(own):
    def names(rows):
        return [row["name"] for row in rows[0].terms]

    kind = own.term("type", "A")
    field = own.term("field", "B", parent_id=kind, value_kind="text")
    own.term("tag", "B"), own.term("tag", "C"), own.webhook()
    assert names(own.list_terms("tag", "", 1)) == names(own.find_terms([field], ["b"])) == ["B"]
    assert names(own.list_terms("tag", "b", 1)) == ["C"]


def test_workspace_has_only_so_many_of_each(db, own):
    db.sql(
        "INSERT INTO aid.term (term_id, workspace_id, kind, name, name_key)"
        " SELECT gen_random_uuid(), %s, 'tag', n, n FROM generate_series(1, 10000) AS n",
        own.id,
    )
    assert (own.save(term("tag", "More")), own.save(term("person", "One"))) == ("too_many", "saved")
    db.sql(
        "INSERT INTO aid.rule (rule_id, workspace_id, definition, uses)"
        " SELECT gen_random_uuid(), %s, '{}', '{}' FROM generate_series(1, 200)",
        own.id,
    )
    assert outcomes(own.save_rule(new_id(), True, {}, [])) == ["too_many"]


def test_rule_is_saved_only_with_what_it_uses(db, own, other):
    assert outcomes(own.save_rule(new_id(), False, {}, [])) == ["not_found"]
    for foreign in (other.term("tag", "Theirs"), other.webhook()):
        assert outcomes(own.save_rule(new_id(), True, {}, [foreign])) == ["conflict"]
    kept, removed = own.rule(), own.rule()
    assert [row.rule_id for row in own.read_rules(kept)] == [kept]
    own.save_rule(removed, False, None, [])
    assert [row.rule_id for row in own.read_rules(None)] == [kept]


def test_each_subscriber_keeps_its_own_facts(db, own):
    own.webhook(), own.webhook(), own.rule()
    own.change_workspace({"extract_text": False})
    own.scanned()
    kinds = db.column("SELECT kind FROM aid.background_job ORDER BY 1")
    assert kinds == ["automation", "scan", "webhook", "webhook"]


@pytest.fixture
def job(db, own):
    rule = own.rule()
    job = Job(db, upload := own.scanned(), "automation").start()
    job.rule, job.upload = rule, upload
    return job


def test_plan_is_applied_once_and_only_under_the_lease(db, own, job):
    plan = job.plan(job.rule, RENAME)
    assert job.rival().read() == [] and job.rival().finish(plan) == "lease_lost"
    assert own.document(job.upload).name == "a.txt"
    assert (job.finish(plan), job.finish(plan)) == ("succeeded", "finished")
    assert (own.document(job.upload).name, own.document(job.upload).revision) == ("planned.txt", 2)


def test_step_that_was_skipped_changes_nothing(own, job):
    job.finish(job.plan(job.rule, RENAME | {"outcome": "skipped"}))
    assert (own.document(job.upload).name, own.document(job.upload).revision) == ("a.txt", 1)


@pytest.mark.parametrize(
    "meanwhile, error",
    [
        (lambda own, upload: own.rule(), "subject_changed"),
        (lambda own, upload: own.upload(upload), "subject_changed"),
        (lambda own, upload: own.withdraw(upload), "gate_closed"),
    ],
    ids=["payload", "revision", "gate"],
)
def test_plan_is_refused_if_its_subject_has_changed(db, own, job, meanwhile, error):
    plan = job.plan(job.rule, RENAME)
    meanwhile(own, job.upload)
    assert job.end(plan).error == error
    assert db.count("automation_run") == 0


def test_failed_attempt_keeps_its_own_error(job):
    assert job.end(error="broken").error == "broken"


def test_two_plans_for_one_document_do_not_commit_together(db, own, job):
    db.set_policy("automation", "lane_width = 2")
    second = Job(db, own.scanned(job.upload), "automation").start()
    first_plan, second_plan = [one.plan(job.rule, RENAME) for one in (job, second)]
    stale = (job.rival(), first_plan, None)
    ended = finish_together(stale, (job, first_plan, None), (second, second_plan, None))
    assert outcomes(ended) == ["lease_lost", "succeeded", "retry"]


def test_plans_of_two_workspaces_commit_together(db, own, other, job):
    rule = other.rule()
    theirs = Job(db, upload := other.scanned(), "automation").start()
    finish_together(
        (job, job.plan(job.rule, RENAME), None), (theirs, theirs.plan(rule, RENAME), None)
    )
    assert own.document(job.upload).name == other.document(upload).name == "planned.txt"


def test_plan_can_do_only_what_its_rule_says(own, other, job):
    tag, unnamed = own.term("tag", "Named"), own.term("tag", "Unnamed")
    tagging = own.rule("add_tag", uses=[tag])
    for forged in (RENAME, step("add_tag", unnamed)):
        with pytest.raises(IntegrityError):
            job.finish(job.plan(tagging, forged))
    for foreign in (other.rule(), own.rule(on=TEXT)):
        with pytest.raises(NoDataFound):
            job.finish(job.plan(foreign, RENAME))


def test_rule_runs_once_for_a_fact_and_tells_an_endpoint_once(db, own):
    first, second = own.webhook("none"), own.webhook("none")
    rule = own.rule(*["send_webhook"] * 3, uses=[first, second])
    job = Job(db, own.scanned(), "automation").start()
    plan = job.plan(rule, *(step("send_webhook", one) for one in (first, second, first)))
    plan["runs"].append(plan["runs"][0] | {"run_id": new_id()})
    assert job.finish(plan) == "succeeded"
    assert (db.count("automation_run"), db.count("background_job WHERE kind = 'webhook'")) == (1, 2)


def test_subject_has_the_rules_and_the_text_of_its_fact(db, own, job):
    on_text = own.rule(on=TEXT)
    own.extract(job.upload, obstacle="unreadable")
    assert subject(own, job.upload, TEXT)["text"] is None
    own.extract(job.upload, "word")
    for on, rule, text in [(CLEAN, job.rule, None), (TEXT, on_text, "word")]:
        described = subject(own, job.upload, on)
        assert ([x["rule_id"] for x in described["rules"]], described["text"]) == (
            [str(rule)],
            text,
        )
    own.withdraw(job.upload)
    assert own.read_subject(job.upload.document, CLEAN)[0].payload is None


def test_rescan_does_not_run_a_rule_again(db, own, job):
    job.finish(job.plan(job.rule))
    assert subject(own, job.upload)["rules"], "a dry run still shows it"
    Job(db, own.rescan(own.withdraw(job.upload))).run(report())
    assert subject(own, job.upload)["rules"] == []


def test_version_is_outdated_once_a_newer_one_has_had_its_turn(db, own, job):
    def is_outdated():
        return json.loads(job.read()[0].payload)["is_outdated"]

    db.set_policy("automation", "lane_width = 3")
    on_text = own.rule(on=TEXT)
    on_clean = Job(db, newer := own.scanned(job.upload), "automation")
    turn = Job(db, own.extract(newer, "word"), "automation").start()
    assert turn.finish(turn.plan(on_text)) == "succeeded" and not is_outdated()
    on_clean.start().finish(on_clean.plan(job.rule))
    assert is_outdated() and not subject(own, newer)["is_outdated"]


def test_runs_are_listed_until_their_document_is_deleted(db, own, job):
    def listed(document=None, rule=None):
        return len(own.list_runs(document, rule, None, 9))

    job.finish(job.plan(job.rule))
    document = job.upload.document
    assert [listed(), listed(document), listed(None, job.rule), listed(document, job.rule)] == [
        1
    ] * 4
    assert listed(document, new_id()) == 0
    own.delete(job.upload)
    assert listed() == listed(document) == listed(None, job.rule) == 0
