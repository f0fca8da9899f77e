"""Types, people and tags, and a document's own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from api_client import Client
from office_work import furnish, metadata, rule

VALUES = {
    "number": "R'17",
    "total": 19.99,
    "issued": "2026-02-28",
    "state": "Paid",
    "approver": "Clerk",
}


@pytest.fixture
def client(client):
    return furnish(client)


@pytest.fixture
def path(client):
    return f"documents/{client.scanned()['document_id']}"


def test_a_document_takes_typed_fields_and_keeps_its_revision_until_it_changes(client, path):
    wanted = {"type": "Invoice", "assignee": "Clerk", "tags": ["zinc", "Été"], "fields": VALUES}
    changed = client.change(path, **wanted)
    assert (metadata(changed), changed["revision"]) == (wanted, 2)
    loosely = {"type": " INVOICE ", "tags": ["ZINC", "e\u0301te\u0301", "zinc"]}
    again = client.change(path, **loosely, fields={"Total": "19.990", "state": "paid"})
    assert again == changed
    assert b'"total":19.99' in client.get(f"/v1/{path}").body
    assert (
        client.items("documents", type="invoice", assignee="clerk", tag="zinc")[0]["fields"]
        == VALUES
    )
    assert client.items("documents", tag="zinc", security_status="failed") == []
    assert client.items("documents", tag="unknown") == []

    cleared = client.change(path, assignee=None, tags=[], fields={"total": None, "state": ""})
    assert set(metadata(cleared)) == {"type", "fields"} and len(cleared["fields"]) == 3
    assert metadata(client.change(path, type=None)) == {}


def test_if_match(client, path):
    etag = client.get(f"/v1/{path}").headers["ETag"]

    def tag(name, expected):
        return client.send("PATCH", f"/v1/{path}", {"tags": [name]}, If_Match=expected)

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(tag, "abcdefgh", [etag] * 8))
    assert sorted(reply.status for reply in replies) == [200] + [412] * 7
    assert tag("x", "nonsense").problem == (412, "revision-mismatch")
    for name, expected in [("i", "2"), ("j", 'W/"3"'), ("k", '"1", "4"'), ("l", "*")]:
        assert tag(name, expected).json["tags"] == [name]


@pytest.mark.parametrize(
    "change, place",
    [
        ({"typ": "Invoice"}, "typ is none of"),
        ({"type": "Receipt"}, "type names no type"),
        ({"fields": {"total": 1}}, "fields.total cannot be set"),
        ({"name": "a/b.txt"}, "name must be"),
        ({"tags": "one"}, "tags must be a list"),
        ({"tags": ["a\0b"]}, "tags[0] holds a control"),
        *[
            ({"type": "Invoice", "fields": {name: value}}, f"fields.{name} ")
            for name, value in [
                ("total", "1,5"),
                ("total", True),
                ("total", "nan"),
                ("total", 12345678901234567),
                ("issued", "2026-02-30"),
                ("issued", "3/4/2026"),
                ("state", "Lost"),
                ("approver", "Nobody"),
                ("colour", "red"),
            ]
        ],
    ],
)
def test_a_bad_change_names_its_place_and_changes_nothing(client, path, change, place):
    reply = client.send("PATCH", f"/v1/{path}", {"tags": ["new"], **change})
    assert (reply.problem, reply.json["detail"][: len(place)]) == ((400, "invalid-body"), place)
    assert (client.get(f"/v1/{path}").json["revision"], client.items("tags")) == (1, [])


def test_a_rename_reaches_the_download_and_keeps_the_uploaded_name(client, path):
    version = client.change(path, name="Reçu.txt")["latest_version"]
    assert (version["name"], version["uploaded_name"]) == ("Reçu.txt", "a.txt")
    assert "Re%C3%A7u.txt" in client.content(version).headers["Content-Disposition"]


def test_renamed_terms_show_at_once_and_used_ones_stay(client, path):
    client.change(path, type="Invoice", fields=VALUES)
    type_path = f"types/{client.invoice['type_id']}"
    person_path = f"people/{client.clerk['person_id']}"
    fields = client.invoice["fields"]
    unused, used = fields[3]["choices"]
    unused["name"], used["name"] = used["name"], unused["name"]
    client.change(type_path, name="Bill", fields=fields + [{"name": "note", "type": "text"}])
    client.change(person_path, name="Auditor")
    document = client.get(f"/v1/{path}").json
    assert (document["type"], document["revision"]) == ("Bill", 2)
    assert document["fields"] == VALUES | {"state": "Open", "approver": "Auditor"}

    assert client.send("PATCH", f"/v1/{type_path}", {"fields": fields[1:]}).problem == (
        409,
        "in-use",
    )
    assert len(client.change(type_path, fields=fields)["fields"]) == 5
    for used_path in (type_path, person_path):
        assert client.send("DELETE", f"/v1/{used_path}").problem == (409, "in-use")
    client.change(path, type=None)
    saved = rule(client, {"assign": "auditor"})
    assert client.send("DELETE", f"/v1/{type_path}").status == 204
    assert client.send("DELETE", f"/v1/{person_path}").problem == (409, "in-use")
    assert client.send("DELETE", f"/v1/rules/{saved['rule_id']}").status == 204
    assert client.send("DELETE", f"/v1/{person_path}").status == 204
    assert client.items("types") == client.items("people") == []


def test_terms_are_unique_and_listed_in_pages(client):
    assert client.send("POST", "/v1/people", {"name": "CLERK"}).problem == (409, "name-taken")
    twice = {"name": "T", "fields": [{"name": name, "type": "text"} for name in "aA"]}
    assert client.send("POST", "/v1/types", twice).json["detail"] == "fields[1].name is repeated."
    for name in ("b&c", "A", "d"):
        client.create("tags", name=name)
    first = client.get("/v1/tags?limit=2").json
    rest = client.get(f"/v1/tags?cursor={first['next_cursor']}").json
    assert [tag["name"] for tag in first["items"] + rest["items"]] == ["A", "b&c", "d"]


def test_another_workspace_can_neither_see_nor_name_them(stack, client, path):
    other = stack.new_client()
    type_id = client.invoice["type_id"]
    for theirs in (path, f"types/{type_id}", f"rules/{rule(client, {'add_tag': 'x'})['rule_id']}"):
        for method in ("GET", "PATCH"):
            assert other.send(method, f"/v1/{theirs}", {}).problem == (404, "not-found")
    assert other.send("DELETE", f"/v1/types/{type_id}").status == 404
    own = f"/v1/documents/{other.upload()['document_id']}"
    assert other.send("PATCH", own, {"type": type_id}).status == 400


def test_a_key_that_cannot_read_cannot_have_anything_shown_or_sent(stack, client, path):
    key = stack.operate("key", "create", client.workspace, "--scope", "write")["api_key"]
    uploader = Client(client.url, key)
    for method, route in [("PATCH", path), ("POST", "webhooks"), ("POST", "rules/dry-run")]:
        assert uploader.send(method, f"/v1/{route}", {}).problem == (403, "insufficient-scope")
