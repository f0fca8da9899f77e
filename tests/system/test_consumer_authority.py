"""The commands of the text, automation and webhook workers, called under their real logins."""

import hashlib
import json
import uuid

import pytest
from harness import EICAR
from office_work import furnish, rule, set_field
from psycopg.errors import IntegrityError, LockNotAvailable

SETTINGS = {"AID_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1", "AID_RECONCILE_EVERY": 0}
pytestmark = pytest.mark.tampers
READS = {"text": "open_content_for_text", "automation": "fence_subject", "webhook": "open_delivery"}


@pytest.fixture(scope="module", autouse=True)
def in_place_of_the_workers(stack):
    with stack.frozen("text_worker"), stack.frozen("automation_worker"), stack.frozen(
        "webhook_worker"
    ):
        yield
        for kind in READS:
            stack.operate("job", "pause", kind)


class Worker:
    def __init__(self, stack, kind, version):
        self.stack, self.kind = stack, kind
        (self.wakeup,) = stack.sql(
            "SELECT job_id, job.workspace_id, event_id, event_type FROM aid.background_job AS job"
            " JOIN aid.domain_event_outbox USING (job_id) WHERE version_id = %s AND job.kind = %s",
            version["version_id"],
            kind,
        )
        self.job, self.token = self.wakeup[0], uuid.uuid4()

    def call(self, command, *arguments, kind=None):
        with self.stack.login(f"{kind or self.kind}_worker") as connection:
            places = ", ".join(["%s"] * len(arguments))
            return connection.execute(
                f"SELECT * FROM aid.{command}({places})", arguments
            ).fetchone()

    def claim(self, kind=None, workspace=None):
        self.stack.sql(
            "UPDATE aid.background_job SET not_before = now() WHERE job_id = %s", self.job
        )
        self.token = uuid.uuid4()
        job, own, event, event_type = self.wakeup
        ids = [f"{{{x}}}" for x in (job, workspace or own, event, event_type, self.token)]
        return self.call("claim_jobs", kind or self.kind, *ids, "1h", False, kind=kind)[0]

    def read(self, kind=None):
        return self.call(READS[kind or self.kind], self.job, self.token, kind=kind)

    def finish(self, result):
        results = "{" + json.dumps(json.dumps(result)) + "}"
        outcome, _, error = self.call(
            "finish_jobs", self.kind, [self.job], [self.token], results, "{}", "{}"
        )
        return outcome, error

    def plan(self, *steps):
        """Takes the fence, and makes a run of the first rule."""
        revision, payload, digest = self.read()
        assert digest == hashlib.sha256(payload.encode()).hexdigest()
        run = {"run_id": str(uuid.uuid4()), "rule_id": json.loads(payload)["rules"][0]["rule_id"]}
        steps = steps or [{"action": "rename", "value": "planned.txt"}]
        run |= {
            "depth": 1,
            "status": "completed",
            "steps": [x | {"outcome": "applied"} for x in steps],
        }
        return {"revision": revision, "digest": digest, "runs": [run]}


@pytest.fixture
def version(client):
    furnish(client).change("workspace", extract_text=True)
    client.create("webhooks", url="http://127.0.0.1:1/unused", events=["document_version.clean"])
    steps = [{"set_type": "Invoice"}, set_field("state", value="Open"), {"assign": "Clerk"}]
    client.rule = rule(client, {"rename": "planned.txt"}, *steps)
    return client.scanned()


@pytest.fixture
def planner(stack, version):
    worker = Worker(stack, "automation", version)
    assert worker.claim() == "granted"
    return worker


def rename_type(client, _, name):
    client.change(f"types/{client.invoice['type_id']}", name=name or "Invoice")


def relabel_choice(client, _, name):
    client.invoice["fields"][3]["choices"][0]["name"] = name or "Open"
    client.change(f"types/{client.invoice['type_id']}", fields=client.invoice["fields"])


def rename_person(client, _, name):
    client.change(f"people/{client.clerk['person_id']}", name=name or "Clerk")


def rename_rule(client, _, name):
    client.change(f"rules/{client.rule['rule_id']}", name=name or "a rule")


def tag_document(client, version, name):
    client.change(f"documents/{version['document_id']}", tags=[name] if name else [])


RENAMES = [rename_type, relabel_choice, rename_person, rename_rule]


@pytest.mark.parametrize("change", [*RENAMES, tag_document])
def test_a_change_between_plan_and_commit_voids_the_plan(client, version, planner, change):
    stale = planner.plan()
    change(client, version, "Other")
    assert (client.document(version)["revision"] == 1) == (change in RENAMES)
    assert planner.finish(stale) == ("retry", "subject_changed")
    assert (client.items("runs"), client.document(version)["name"]) == ([], "a.txt")

    assert planner.claim() == "granted"
    fresh = planner.plan()
    assert [planner.finish(fresh)[0] for _ in range(2)] == ["succeeded", "finished"]
    assert (len(client.items("runs")), client.document(version)["name"]) == (1, "planned.txt")


@pytest.mark.parametrize("change", [*RENAMES, tag_document])
def test_a_plan_made_from_a_value_that_then_changed_back_is_void(client, version, planner, change):
    change(client, version, "Fleeting")
    plan = planner.plan()
    change(client, version, None)
    assert planner.finish(plan) == ("retry", "subject_changed")


@pytest.mark.parametrize("change, outcome", [(rename_type, "succeeded"), (tag_document, "retry")])
def test_a_value_that_changes_and_changes_back_after_the_plan(
    client, version, planner, change, outcome
):
    """A name that is again what the plan used leaves it true. The document's revision moves on."""
    plan = planner.plan()
    change(client, version, "Fleeting")
    change(client, version, None)
    assert planner.finish(plan)[0] == outcome


def test_nothing_can_change_between_the_check_and_the_commit(stack, client, version, planner):
    with stack.login("automation_worker") as worker, worker.transaction():
        worker.execute("SELECT aid.fence_subject(%s, %s)", [planner.job, planner.token])
        for table, key in [("workspace", client.workspace), ("document", version["document_id"])]:
            with pytest.raises(LockNotAvailable):
                stack.sql(
                    f"SELECT FROM aid.{table} WHERE {table}_id = %s FOR NO KEY UPDATE NOWAIT", key
                )
        assert client.scanned()["downloadable"]


def test_a_plan_cannot_do_what_its_rule_does_not_say(stack, client, planner):
    rename = {"action": "rename", "value": "x"}
    foreign = furnish(stack.new_client()).invoice["type_id"]
    unnamed = client.create("types", name="Unnamed")["type_id"]
    for steps in (
        [{"action": "assign", "term_id": client.clerk["person_id"]}],
        [rename, {"action": "set_type", "term_id": foreign}],
        [rename, {"action": "set_type", "term_id": unnamed}],
        [rename, {"action": "set_type", "term_id": client.clerk["person_id"]}],
    ):
        with pytest.raises(IntegrityError):
            planner.finish(planner.plan(*steps))


@pytest.mark.parametrize("kind", READS)
def test_a_worker_reads_only_under_its_own_lease(stack, version, kind):
    worker = Worker(stack, kind, version)
    assert worker.read() is None
    assert worker.claim(workspace=stack.new_client().workspace) == "poison"
    others = set(READS) - {kind}
    assert [worker.claim(other) for other in others] == ["poison"] * 2
    assert worker.read() is None
    assert worker.claim() == "granted"
    assert worker.read() is not None
    assert [worker.read(other) for other in others] == [None] * 2
    worker.token = uuid.uuid4()
    assert (worker.read(), worker.finish({})[0]) == (None, "lease_lost")


@pytest.mark.parametrize("kind", ["text", "automation"])
@pytest.mark.parametrize("state", ["withdrawn", "malicious", "pending"])
def test_no_lease_opens_a_version_that_is_not_clean(stack, client, version, kind, state):
    with stack.frozen("dispatcher"):
        pending = client.upload()
        closed = {"withdrawn": version, "pending": pending}.get(state)
        if closed:
            check_closed(stack, client, version, closed, kind)
    if not closed:
        check_closed(stack, client, version, client.scanned(EICAR), kind)


def check_closed(stack, client, version, closed, kind):
    worker = Worker(stack, kind, version)
    assert worker.claim() == "granted"
    result = {
        "passages": ["x"],
        "folded": [" x"],
        "words": "x",
        "is_truncated": False,
        "used_ocr": False,
    }
    result = worker.plan() if kind == "automation" else result
    stack.withdraw(version)
    # No command makes such a job. Even so, it must show nothing.
    stack.sql(
        "UPDATE aid.background_job SET version_id = %s, lane_id = %s WHERE job_id = %s",
        closed["version_id"],
        closed["document_id"],
        worker.job,
    )
    shown = worker.read()
    assert (shown[1:] if kind == "automation" else (shown[2], shown[3])) == (None, None)
    worker.finish(result)
    stored = stack.sql("SELECT FROM aid.version_text WHERE workspace_id = %s", client.workspace)
    assert (stored, client.items("runs")) == ([], [])


def test_a_delivery_shows_a_record_and_no_way_to_the_content(stack, client, version):
    worker = Worker(stack, "webhook", version)
    worker.claim()
    ((blob,),) = stack.sql("SELECT blob_id FROM aid.blob WHERE workspace_id = %s", client.workspace)
    assert version["version_id"] in str(worker.read()) and str(blob) not in str(worker.read())
