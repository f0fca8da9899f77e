"""The admin API, as the back end of an application with many customers calls it."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote
from uuid import uuid4

import psycopg
import pytest
from api_client import Client
from harness import EICAR, ROOT, environment, until
from test_openapi import UNUSED, CheckedClient, operations_of

WORKSPACES = "/admin/v1/workspaces"
NO_LIMITS = {"max_stored_bytes": None, "max_files": None, "max_backlog": None}


def admin_of(stack, key=None):
    return Client(stack.described["admin_url"], key or stack.described["admin_key"])


@pytest.fixture
def admin(stack):
    return admin_of(stack)


@pytest.fixture(scope="module")
def description(stack):
    return admin_of(stack, "none").get("/openapi.json").json


def with_a_key(description):
    return sorted(one for one in operations_of(description) if one[1].startswith("/admin/"))


def path_of(client, rest=""):
    return f"{WORKSPACES}/{client.workspace}{rest}"


def customer(stack, admin, **members):
    """A client of the public API, for a workspace that was made over HTTP."""
    created = admin.send("POST", WORKSPACES, {"name": "A", "external_id": str(uuid4())} | members)
    assert created.status == 201, created.body
    key = admin.send("POST", f"{created.headers['Location']}/keys")
    assert key.status == 201, key.body
    return Client(stack.url, key.json["api_key"], created.json["workspace_id"])


def all_pages(admin, path, limit):
    page = admin.get(f"{path}?limit={limit}").json
    items = page["items"]
    while page["next_cursor"]:
        assert len(page["items"]) == limit
        page = admin.get(f"{path}?limit={limit}&cursor={page['next_cursor']}").json
        assert page["items"]
        items += page["items"]
    return items


def log_lines(stack, event):
    lines = map(json.loads, stack.log("admin").splitlines())
    return [line for line in lines if line["event"] == event]


def test_a_customer_from_creation_to_erasure_as_described(stack, description):
    admin = CheckedClient(admin_of(stack), description)
    client, neighbour = customer(stack, admin, external_id="leaves"), customer(stack, admin)
    kept = neighbour.scanned(b"stays")
    client.scanned(b"12345"), client.scanned(EICAR)

    (listed,) = admin.get(f"{WORKSPACES}?external_id=leaves&limit=1").json["items"]
    assert listed == admin.get(path_of(client)).json and listed["external_id"] == "leaves"
    assert admin.send("POST", WORKSPACES, {"name": "B", "external_id": "leaves"}).json == listed
    usage = {"stored_bytes": 5 + len(EICAR), "stored_files": 2}
    assert admin.get(path_of(client, "/usage")).json == usage
    admin.send("PUT", path_of(client, "/quota"), {"max_stored_bytes": "1MiB"})
    assert admin.get(path_of(client, "/quota")).json["max_stored_bytes"] == 2**20
    for is_dry_run in (True, False):
        asked = {"status": ["malicious"], "dry_run": is_dry_run}
        assert admin.send("POST", path_of(client, "/rescans"), asked).json["count"] == 1
    spare = admin.send("POST", path_of(client, "/keys"), {"name": "n", "scopes": ["read"]}).json
    admin.send("DELETE", path_of(client, f"/keys/{spare['key_id']}"))
    assert len(admin.get(path_of(client, "/keys")).json["items"]) == 2
    stack.settle(client)

    assert admin.get(path_of(client, "/erasure")).problem == (404, "not-found")
    with stack.frozen("erasure_worker"):
        deleted = admin.send("DELETE", path_of(client))
        assert (deleted.status, deleted.json["status"]) == (202, "pending")
        assert client.get("/v1/documents").status == 401
        assert admin.send("DELETE", path_of(client)).json == deleted.json
        assert stack.blobs(client)
    until(lambda: admin.get(deleted.headers["Location"]).json["status"] == "erased")
    assert not stack.blobs(client)
    assert neighbour.content(kept).body == b"stays"
    assert admin.get(f"{WORKSPACES}?external_id=leaves").json["items"] == []
    assert customer(stack, admin, external_id="leaves").workspace != client.workspace

    for path in ("/healthz", "/readyz", "/openapi.json"):
        admin.get(path)
    assert operations_of(description) == admin.succeeded


def test_the_description_has_exactly_the_routes_and_their_parameters(admin, client, description):
    table = re.findall(r'\{"([A-Z]+)", "(/\S*)"', (ROOT / "src/admin/router.cpp").read_text())
    described = {(verb, re.sub("{.*?}", "{id}", path)) for verb, path in operations_of(description)}
    assert described == set(table)
    resolved = CheckedClient(admin, description).resolved
    for method, path in with_a_key(description):
        parameters = map(resolved, description["paths"][path][method.lower()].get("parameters", []))
        reply = admin.send(method, re.sub("{.*?}", client.workspace, path) + "?limmit=1")
        assert reply.problem == (400, "invalid-parameter")
        known = set(reply.json["detail"].partition(": ")[2].rstrip(".").split(", "))
        assert known == ({one["name"] for one in parameters if one["in"] == "query"} or {"none"})
    assert admin.send("PATCH", WORKSPACES).headers["Allow"] == "GET, HEAD, POST"
    assert admin.get("/v1/documents").problem == (404, "no-such-route")


def test_unknown_and_deleted_workspaces_are_not_found(stack, admin, description):
    gone = customer(stack, admin)
    assert admin.send("DELETE", path_of(gone)).status == 202
    still_answered = {("DELETE", path_of(gone)), ("GET", path_of(gone, "/erasure"))}
    for method, template in with_a_key(description):
        for id in (uuid4(), UNUSED, "acme", gone.workspace) if "{" in template else ():
            if (method, path := re.sub("{.*?}", str(id), template)) not in still_answered:
                assert admin.send(method, path, {}).problem == (404, "not-found"), (method, path)
    assert gone.workspace not in str(all_pages(admin, WORKSPACES, 1000))


def test_each_kind_of_key_opens_only_its_own_api(stack, admin, client, description):
    made = stack.operate("admin-key", "create", "--label", "billing")
    assert admin_of(stack, made["admin_key"]).get(WORKSPACES).status == 200
    revoked = stack.operate("admin-key", "revoke", made["key_id"])
    assert stack.operate("admin-key", "revoke", made["key_id"]) == revoked
    listed = {key.pop("key_id"): key for key in stack.operate("admin-key", "list")["items"]}
    assert listed[made["key_id"]]["label"] == "billing"
    assert listed[made["key_id"]]["revoked_at"] == revoked["revoked_at"]
    assert stack.as_operator("key", "revoke", made["key_id"]).returncode == 1
    own_key = admin.get(path_of(client, "/keys")).json["items"][0]["key_id"]
    assert stack.as_operator("admin-key", "revoke", own_key).returncode == 1

    for reason, key in {
        "no_key": "",
        "unknown_key": client.key,
        "revoked_key": made["admin_key"],
    }.items():
        counter = f'aid_failed_logins_total{{reason="{reason}"}}'
        before = stack.metric(counter, "admin") or 0
        for method, path in with_a_key(description):
            reply = Client(admin.url, key).send(method, re.sub("{.*?}", client.workspace, path), {})
            assert reply.problem == (401, "unauthorized")
        assert stack.metric(counter, "admin") == before + len(with_a_key(description))
        assert reason in {line["reason"] for line in log_lines(stack, "login_failed")}

    assert Client(stack.url, admin.key).get("/v1/workspace").status == 401
    assert Client(stack.url, admin.key).get(WORKSPACES).problem == (404, "no-such-route")
    assert client.get("/v1/workspace").status == 200
    stored = str(stack.sql("TABLE aid.admin_key")) + stack.log("admin") + str(listed)
    assert not [key for key in (admin.key, made["admin_key"], client.key) if key in stored]


def test_its_login_can_read_no_table_and_make_no_admin_key(stack):
    tables = stack.sql(
        "SELECT relname FROM pg_class WHERE relnamespace = 'aid'::regnamespace"
        " AND relkind IN ('r', 'v') AND relname <> 'schema_migration'"
    )
    assert ("version_name",) in tables
    with stack.login("admin_api") as login:
        login.execute("SET app.background_service = 'true'")
        for statement in [
            *(f"SELECT FROM aid.{name}" for (name,) in tables),
            "SELECT aid.create_admin_key('', '')",
            "SELECT aid.open_content(NULL, NULL)",
            "SELECT aid.find_rescans(NULL, NULL, NULL, NULL, now(), '{}', NULL, NULL)",
        ]:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                login.execute(statement)


@pytest.mark.parametrize(
    "members, others", [({"external_id": "raced"}, 200), ({"name": "Raced"}, 409)]
)
def test_of_concurrent_creations_one_wins(stack, admin, members, others):
    def create(_):
        return admin.send("POST", WORKSPACES, {"name": "One of many"} | members)

    waiting = "SELECT FROM pg_stat_activity WHERE usename ~ 'admin' AND wait_event_type = 'Lock'"
    with ThreadPoolExecutor(8) as pool:
        # The requests gather behind this lock, so that they truly overlap.
        with stack.login("admin") as blocker, blocker.transaction():
            blocker.execute("LOCK aid.workspace IN SHARE MODE")
            replies = pool.map(create, range(8))
            until(lambda: len(stack.sql(waiting)) > 2)
        replies = list(replies)
    assert sorted(reply.status for reply in replies) == sorted([201] + 7 * [others])
    assert len({reply.json["workspace_id"] for reply in replies if reply.status < 300}) == 1


@pytest.mark.parametrize(
    "first, again",
    [(1042, "1042"), ("Zo\u00eb", " Zoe\u0308 "), ("a&b=c/%d +'\"", "a&b=c/%d +'\"")],
)
def test_an_external_id_is_the_same_however_it_is_written(admin, first, again):
    created = admin.send("POST", WORKSPACES, {"name": "Written", "external_id": first})
    repeated = admin.send("POST", WORKSPACES, {"name": "Written", "external_id": again})
    assert (created.status, repeated.status, repeated.json) == (201, 200, created.json)
    assert admin.get(f"{WORKSPACES}?external_id={quote(again)}").json["items"] == [created.json]


def test_commands_take_any_name_that_means_one_workspace(stack, admin):
    one, two = (customer(stack, admin, name="Twins", external_id=id) for id in ("t1", "t2"))
    assert admin.send("POST", WORKSPACES, {"name": "Twins"}).problem == (409, "name-taken")
    taken = stack.as_operator("workspace", "create", "Twins")
    assert taken.returncode == 2 and "another workspace has that name" in taken.stderr

    for words in (
        ["key", "create"],
        ["key", "list"],
        ["workspace", "quota"],
        ["workspace", "delete", "--yes"],
        ["job", "list", "--workspace"],
        ["rescan", "--status", "failed", "--workspace"],
    ):
        refused = stack.as_operator(*words, "Twins")
        assert refused.returncode == 2, words
        assert re.search(f"{one.workspace}.*t1\n.*{two.workspace}.*t2", refused.stderr)

    # A text that is one's name and another's external id is ambiguous too. An id never is.
    customer(stack, admin, name="t1")
    assert stack.as_operator("key", "create", "t1").returncode == 2
    customer(stack, admin, name=one.workspace, external_id=one.workspace)
    by_uuid = customer(stack, admin, name="Only one", external_id=(own_id := str(uuid4())))
    for text, meant in {
        "t2": two,
        one.workspace: one,
        own_id: by_uuid,
        "Only one": by_uuid,
    }.items():
        assert stack.operate("key", "create", text)["workspace_id"] == meant.workspace
    assert admin.get(path_of(two)).json in stack.operate("workspace", "list")["items"]


def test_lists_come_in_pages(stack, admin):
    client, _, _ = (customer(stack, admin) for _ in range(3))
    assert all_pages(admin, WORKSPACES, 2) == stack.operate("workspace", "list")["items"]
    made = {admin.send("POST", path_of(client, "/keys")).json["key_id"] for _ in range(3)}
    listed = [key["key_id"] for key in all_pages(admin, path_of(client, "/keys"), 2)]
    assert len(listed) == 4 and listed == sorted(set(listed) | made)


def test_keys_have_their_scopes_and_are_revoked_only_in_their_workspace(stack, admin):
    client, other = customer(stack, admin), customer(stack, admin)
    made = admin.send("POST", path_of(client, "/keys"), {"name": "Viewer", "scopes": ["read"]}).json
    reader, own = Client(stack.url, made.pop("api_key")), f"/keys/{made['key_id']}"
    assert (made["name"], made["scopes"], reader.post().status) == ("Viewer", ["read"], 403)
    assert admin.send("DELETE", path_of(other, own)).problem == (404, "not-found")
    assert reader.get("/v1/documents").status == 200
    assert [admin.send("DELETE", path_of(client, own)).status for _ in range(2)] == [204, 204]
    assert reader.get("/v1/documents").status == 401
    first, second = admin.get(path_of(client, "/keys")).json["items"]
    assert (first["scopes"], first["revoked_at"]) == (["read", "write", "configure"], None)
    assert second.items() >= made.items() and second["revoked_at"]


def test_the_access_log_says_which_admin_key_or_that_an_operator_acted(stack):
    made = stack.operate("admin-key", "create")
    admin = admin_of(stack, made["admin_key"])
    client = customer(stack, admin, external_id="audited")
    admin.send("POST", WORKSPACES, {"name": "Again", "external_id": "audited"})
    first = admin.get(path_of(client, "/keys")).json["items"][0]["key_id"]
    second = stack.operate("key", "create", "audited")["key_id"]
    for _ in range(2):
        admin.send("DELETE", path_of(client, f"/keys/{second}"))
    admin.get(path_of(client, "/quota")), stack.operate("workspace", "quota", "audited")
    admin.send("PUT", path_of(client, "/quota"), {"max_files": 1})

    assert [
        (item["action"], item["via"], item["key_id"], item["subject_id"])
        for item in client.items("access-log", sort="at")
    ] == [
        ("workspace_created", "admin", made["key_id"], None),
        ("key_created", "admin", made["key_id"], first),
        ("key_created", "operator", None, second),
        ("key_revoked", "admin", made["key_id"], second),
        ("quota_changed", "admin", made["key_id"], None),
    ]
    own = [one for one in log_lines(stack, "admin_request") if made["key_id"] in one.values()]
    assert [line["status"] for line in own] == [201, 201, 200, 204, 204, 200]
    assert {line["workspace_id"] for line in own} == {client.workspace}
    assert "audited" not in stack.log("admin")


def test_usage_needs_no_quota_and_a_quota_binds(stack, admin):
    client = customer(stack, admin)
    quota, usage = path_of(client, "/quota"), {"stored_bytes": 3, "stored_files": 1}
    client.scanned(b"one")
    assert admin.get(quota).json == NO_LIMITS
    assert admin.get(path_of(client, "/usage")).json == usage
    assert stack.operate("workspace", "quota", client.workspace) == NO_LIMITS | usage

    limits = {"max_stored_bytes": 5 * 2**40, "max_files": 1, "max_backlog": 1000}
    given = {"max_stored_bytes": "5TiB", "max_files": 1, "max_backlog": 1e3}
    assert admin.send("PUT", quota, given).json == limits
    assert client.post().problem == (413, "file-quota-exceeded")
    changed = stack.operate("workspace", "quota", client.workspace, "--max-files", "2")
    assert changed == limits | usage | {"max_files": 2}
    assert [client.post().status for _ in range(2)] == [201, 413]
    assert admin.send("PUT", quota, {"max_backlog": 9}).json == NO_LIMITS | {"max_backlog": 9}
    assert client.post().status == 201


def test_a_rescan_stays_within_its_workspace(stack, admin):
    client, other = customer(stack, admin), customer(stack, admin)
    bad, empty, clean = (client.scanned(body) for body in (EICAR, b"", b"harmless"))
    theirs = other.scanned(EICAR)

    def rescan(**members):
        return admin.send("POST", path_of(client, "/rescans"), members or None)

    def found(**members):
        return [item["version_id"] for item in rescan(dry_run=True, **members).json["items"]]

    assert found() == [empty["version_id"], bad["version_id"]]
    assert found(status="malicious") == found(threat="*eicar*") == [bad["version_id"]]
    assert found(reason="empty", since="1h") == [empty["version_id"]]
    assert found(until="2020-01-01") == []
    assert rescan(version_id=theirs["version_id"]).problem == (404, "not-found")
    assert rescan(version_id=clean["version_id"]).problem == (409, "not-rescannable")

    queued = rescan()
    assert (queued.status, queued.json["count"]) == (202, 2)
    for item in queued.json["items"]:
        successor = client.verdict({"version_id": item["superseded_by"]})
        assert successor["security_status"] == item["status"]
    assert other.verdict(theirs) == theirs


def test_a_legal_hold_keeps_the_workspace(stack, admin):
    client = customer(stack, admin)
    version = client.scanned()
    client.change(document := f"documents/{version['document_id']}", legal_hold=True)
    assert admin.send("DELETE", path_of(client)).problem == (409, "legal-hold")
    refused = stack.as_operator("workspace", "delete", client.workspace, "--yes")
    assert refused.returncode == 1 and "under a legal hold" in refused.stderr
    assert client.content(version).status == 200
    client.change(document, legal_hold=False)
    assert admin.send("DELETE", path_of(client)).status == 202


def test_a_mistake_is_named_and_changes_nothing(stack, admin):
    client = customer(stack, admin)
    keys, quota, rescans = (path_of(client, rest) for rest in ("/keys", "/quota", "/rescans"))
    admin.send("PUT", quota, {"max_files": 7})
    before = [admin.get(path).json for path in (f"{WORKSPACES}?limit=1000", keys, quota)]
    for path, member, values in [
        (WORKSPACES, "name", [None, "", " ", 1, "a\nb", "a\0b", "n" * 201]),
        (WORKSPACES, "external_id", ["", " ", True, 1.5, ["a"], "a\0b", "n" * 201]),
        (WORKSPACES, "externalId", ["a"]),
        (keys, "scopes", [[], ["admin"], ["read", None], "read write"]),
        (keys, "scope", [["read"]]),
        (keys, "name", [1, "a\nb"]),
        (quota, "max_files", [-1, 1.5, "many", "", True, 2**63]),
        (quota, "max_stored_bytes", ["50G", -1, {}]),
        (quota, "max_bytes", [1]),
        (rescans, "status", ["clean", []]),
        (rescans, "reason", ["encripted", ""]),
        (rescans, "since", ["yesterday", "2026-13-45"]),
        (rescans, "until", ["03/02/2026"]),
        (rescans, "version_id", ["1", ""]),
        (rescans, "dry_run", ["true"]),
    ]:
        for value in values:
            body = ({"name": "Mistaken"} if path == WORKSPACES else {}) | {member: value}
            reply = admin.send("PUT" if path == quota else "POST", path, body)
            assert reply.problem == (400, "invalid-body"), body
            assert reply.json["detail"].startswith(member), body
    for body in (None, "name=Acme", "[]"):
        assert admin.request("PUT", quota, body).problem == (400, "malformed-json")
    assert admin.request("POST", WORKSPACES, " " * 70_000).problem == (413, "body-too-large")
    for query in ("external_id=", "external_id=%00", "external_id=%ff", "limit=0", "cursor=1"):
        assert admin.get(f"{WORKSPACES}?{query}").problem == (400, "invalid-parameter")
    assert [admin.get(path).json for path in (f"{WORKSPACES}?limit=1000", keys, quota)] == before


def test_the_commands_of_the_manual(stack, folder):
    (folder / "aid-data").symlink_to(stack.folder)
    (script,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/admin.md").read_text(), re.DOTALL)
    shown = subprocess.check_output(
        ["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=environment({}), text=True
    )
    key = re.search(r'"api_key": ?"(\w+)"', shown)[1]
    workspace = Client(stack.url, key).get("/v1/workspace").json
    assert (workspace["name"], workspace["quota"]["max_files"]) == ("Acme Ltd", 100000)


def test_a_local_stack_keeps_its_admin_key_and_replaces_a_revoked_one(start):
    first = start()
    key = first.described["admin_key"]
    # It will need a new workspace, and the name that it would choose is taken.
    first.operate("workspace", "delete", "local", "--yes")
    taken = first.operate("workspace", "create", "local")["workspace_id"]
    assert first.stop() == 0

    second = start()
    assert second.described["admin_key"] == key
    assert second.client.get("/v1/workspace").json["workspace_id"] != taken
    (listed,) = second.operate("admin-key", "list")["items"]
    second.operate("admin-key", "revoke", listed["key_id"])
    assert second.stop() == 0

    third = start()
    assert [admin_of(third, one).get(WORKSPACES).status for one in (key, None)] == [401, 200]
