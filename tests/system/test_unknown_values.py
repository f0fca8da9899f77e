"""A mistyped value is refused, and never passes for one that matches nothing or everything."""

import re

import pytest
from harness import ROOT, aid


def test_a_mistyped_value_in_a_query(client):
    hook = client.create("webhooks", url="https://app.example/")["webhook_id"]
    for path, name in [
        ("documents", "security_status"),
        ("documents", "cursor"),
        ("documents", "limit"),
        ("tags", "cursor"),
        ("runs", "rule_id"),
        (f"webhooks/{hook}/deliveries", "status"),
    ]:
        reply = client.get(f"/v1/{path}?{name}=typo")
        assert reply.problem == (400, "invalid-parameter") and name in reply.json["detail"]
    for query in ("tags?cursor=ff", "tags?cursor=00", "runs?document_id=", "runs?rule_id="):
        assert client.get(f"/v1/{query}").problem == (400, "invalid-parameter")
    for query in ("priority=typo", "wait=typo", "name=b", "refrence=r", "store=false"):
        reply = client.request("POST", f"/v1/documents?name=a&{query}", b"x")
        assert reply.problem == (400, "invalid-parameter")
        assert reply.json["detail"].startswith(query.partition("=")[0])
    assert client.items("documents") == []


@pytest.mark.parametrize(
    "command",
    [
        "rescan --reason typo",
        "rescan --reason typo --dry-run --json",
        "rescan --status typo",
        "rescan --since typo",
        "rescan typo",
        "recheck --until typo",
        "job list --kind typo",
        "job list --status typo",
        "job pause typo",
        "job retry typo",
        "key create default --scope typo",
        "workspace quota default --max-backlog typo",
        "blobs copy --to typo",
    ],
)
def test_a_mistyped_value_in_a_command(stack, command):
    result = aid(*command.split(), "--data-dir", stack.folder)
    assert (result.returncode, result.stdout) == (2, "") and result.stderr


def reasons_in(page, heading):
    table = (ROOT / "docs" / page).read_text().split(f"| `{heading}` | Means |")[1].split("\n\n")[0]
    return re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", table, re.MULTILINE)))


def test_rescan_takes_every_reason_that_the_manual_gives(stack):
    reasons = {*reasons_in("scanning.md", "reason"), *reasons_in("operations.md", "last_error")}
    assert {"encrypted", "worker_lost"} <= reasons
    # That one is of rules, and not of scans.
    for reason in reasons - {"subject_changed"}:
        assert stack.operate("rescan", "--reason", reason)["count"] == 0
