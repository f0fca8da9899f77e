"""What each real login can and cannot do when it talks to the database directly."""

import json
import uuid

import psycopg
import pytest
from harness import DEVELOPMENT, EICAR, aid
from psycopg.errors import ForeignKeyViolation, InsufficientPrivilege, IntegrityError

WORKERS = {
    "worker",
    "recheck_worker",
    "text_worker",
    "automation_worker",
    "webhook_worker",
    "erasure_worker",
}
REPORTERS = {"reporter", "repair", "maintenance", "operator", "orphan_deleter", "console"}
LOGINS = sorted({"api", "dispatcher"} | WORKERS | REPORTERS)
BACKGROUND = "SET app.background_service = 'true'"
READS_BY_LEASE = {
    "text": "open_content_for_text",
    "automation": "fence_subject",
    "webhook": "open_delivery",
    "erasure": "open_erasure",
}
ONLY_FOR = {
    "commit_uploads": {"api"},
    "authenticate_keys": {"api"},
    "confirm_blob_generation": {"api"},
    "claim_outbox": {"dispatcher"},
    "renew_outbox_claims": {"dispatcher"},
    "finalize_outbox": {"dispatcher"},
    "read_workspace": {"api"},
    "change_workspace": {"api"},
    "send_messages": {"dispatcher"} | WORKERS,
    **dict.fromkeys(
        ["receive_messages", "hide_messages", "delete_messages"], WORKERS | {"operator"}
    ),
    **dict.fromkeys(
        "read_quota open_derived request_text search_documents find_terms list_terms save_terms"
        " change_document read_rules save_rule read_subject list_runs read_webhooks save_webhook"
        " delete_webhook list_deliveries replay_deliveries"
        " delete_document issue_pass present_pass".split(),
        {"api"},
    ),
    **{
        command: {f"{kind}_worker"}
        for kind, reads in READS_BY_LEASE.items()
        for command in (f"claim_{kind}s", f"renew_{kind}s", f"finish_{kind}s", reads)
    },
    "condemn_blob": {"orphan_deleter"},
    **dict.fromkeys(
        "prune_jobs prune_facts prune_idempotency_keys prune_passes prune_blocked_versions"
        " prune_deleted_documents".split(),
        {"maintenance"},
    ),
    **dict.fromkeys(
        "acknowledge_incidents pause_kind set_quota recover_from_restore"
        " freeze_orphan_deletion retry_jobs delete_workspace".split(),
        {"operator"},
    ),
    **dict.fromkeys(
        "measure_backlogs count_messages check_jobs find_lost_wakeups check_versions classify_blobs"
        " page_of_blobs orphan_deletion_is_frozen list_jobs explain_jobs list_workspaces"
        " chart_verdicts connected_roles".split(),
        REPORTERS,
    ),
    **dict.fromkeys(
        ["claim_rechecks", "renew_rechecks", "finish_rechecks", "report_signatures"],
        {"recheck_worker"},
    ),
    **dict.fromkeys(["advance_sweep", "prune_deleted_workspaces"], {"maintenance", "operator"}),
    **dict.fromkeys(["find_rescans", "rescan_versions", "begin_sweep"], {"operator"}),
    "claim_scans": {"worker"},
    "renew_scans": {"worker"},
    "finish_scans": {"worker"},
    "rearm_wakeups": {"repair"},
    **dict.fromkeys(
        ["create_workspace", "create_key", "list_keys", "revoke_key"],
        {"operator"},
    ),
}
REPORTED = set(
    "workspace blob document document_version fact job_kind background_job domain_event_outbox"
    " queue_message hold recheck_sweep quota".split()
)
READS = {
    "api": {
        "blob",
        "document",
        "document_version",
        "hold",
        "version_name",
        "term",
        "document_term",
        "document_reference",
    },
    "dispatcher": set(),
    **dict.fromkeys(WORKERS, set()),
    **dict.fromkeys(REPORTERS, REPORTED),
}


def is_permitted(connection, statement):
    try:
        with connection.transaction(force_rollback=True):
            connection.execute(statement)
    except InsufficientPrivilege:
        return False
    except psycopg.DatabaseError:
        pass  # It got past the permission check.
    return True


def forged(stack, login, workspace):
    """A connection with every context key that a compromised process could set."""
    connection = stack.login(login)
    connection.execute(f"{BACKGROUND}; SET app.workspace_id = '{workspace}'")
    return connection


@pytest.mark.parametrize("login", LOGINS)
def test_each_login_runs_only_its_own_commands(stack, client, login):
    commands = stack.sql(
        "SELECT proname, pronargs FROM pg_proc WHERE pronamespace = 'aid'::regnamespace"
        " AND (prosecdef OR proname ~ '_jobs$|^record_|^insert_|^place_')"
    )
    with forged(stack, login, client.workspace) as connection:

        def call(name, arguments):
            own = f"'aid-{login.removesuffix('_worker')}'".replace("aid-worker", "aid-scan")
            queue = [own] if name.endswith("_messages") else []
            if name == "send_messages" or (queue and login == "operator"):
                queue = ["'aid-poison'"]
            return f"SELECT aid.{name}({', '.join((queue + ['NULL'] * arguments)[:arguments])})"

        permitted = {
            name for name, count in commands if is_permitted(connection, call(name, count))
        }
    assert permitted == {name for name, logins in ONLY_FOR.items() if login in logins}


@pytest.mark.parametrize("login", LOGINS)
def test_no_login_writes_a_table_and_each_reads_only_its_own(stack, client, login):
    columns = stack.sql(
        "SELECT relname, max(attname) FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid"
        " WHERE relnamespace = 'aid'::regnamespace AND relkind = 'r' AND attnum > 0"
        " AND attgenerated = ''"
        " GROUP BY 1"
    )
    with forged(stack, login, client.workspace) as connection:
        readable = {
            name for name, _ in columns if is_permitted(connection, f"SELECT FROM aid.{name}")
        }
        assert readable == READS[login] | {"schema_migration"}
        for table, column in columns:
            for statement in (
                f"INSERT INTO aid.{table} DEFAULT VALUES",
                f"UPDATE aid.{table} SET {column} = NULL",
                f"DELETE FROM aid.{table}",
                f"TRUNCATE aid.{table} CASCADE",
            ):
                assert not is_permitted(connection, statement), statement


def test_no_command_of_a_reporter_can_write(stack):
    volatile = stack.sql(
        "SELECT proname FROM pg_proc WHERE pronamespace = 'aid'::regnamespace AND prosecdef"
        " AND provolatile = 'v' AND has_function_privilege('aid_reporter', oid, 'EXECUTE')"
    )
    assert volatile == []


def test_queues_are_granted_one_by_one(stack):
    with stack.login("worker") as worker:
        assert is_permitted(worker, "SELECT aid.send_messages('aid-poison', '{x}')")
        assert not is_permitted(worker, "SELECT aid.send_messages('aid-scan', '{x}')")
        assert not is_permitted(worker, "SELECT aid.receive_messages('aid-poison', 1, '1s')")
        assert not is_permitted(worker, "SELECT aid.receive_messages('aid-recheck', 1, '1s')")
    with stack.login("operator") as operator:
        assert not is_permitted(operator, "SELECT aid.receive_messages('aid-scan', 1, '1s')")
    queues = {login: f"aid-{login.removesuffix('_worker')}" for login in WORKERS} | {
        "worker": "aid-scan"
    }
    for login, own in queues.items():
        with stack.login(login) as worker:
            for queue in queues.values():
                receive = f"SELECT aid.receive_messages('{queue}', 1, '1s')"
                assert is_permitted(worker, receive) == (queue == own)
                assert not is_permitted(worker, f"SELECT aid.send_messages('{queue}', '{{x}}')")


def workspaces_seen(connection):
    rows = connection.execute("SELECT DISTINCT workspace_id::text FROM aid.document_version")
    return {workspace for (workspace,) in rows}


def test_crossing_workspaces_needs_the_key_and_the_marker(stack, client):
    other = stack.new_client()
    client.upload()
    other.upload()
    with stack.login("reporter") as reporter:
        assert workspaces_seen(reporter) == set()
        reporter.execute(BACKGROUND)
        assert workspaces_seen(reporter) >= {client.workspace, other.workspace}
    with stack.login("api") as api:
        api.execute(BACKGROUND)
        for workspace in (client.workspace, other.workspace):
            with api.transaction():
                api.execute("SELECT aid.enter_workspace(%s)", [workspace])
                assert workspaces_seen(api) == {workspace}
        assert workspaces_seen(api) == set()


def test_worker_never_crosses_workspaces_for_documents(stack, client):
    client.upload()
    stack.new_client().upload()
    with stack.login("admin") as admin, admin.transaction(force_rollback=True):
        # Even with a grant that it does not have.
        admin.execute(
            "GRANT SELECT ON aid.document_version TO aid_scan_worker;"
            " GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA aid TO aid_scan_worker;"
            f" SET LOCAL SESSION AUTHORIZATION aid_scan_worker_login; {BACKGROUND}"
        )
        assert workspaces_seen(admin) == set()
        admin.execute("SELECT aid.enter_workspace(%s)", [client.workspace])
        assert workspaces_seen(admin) == {client.workspace}


def test_schema_is_locked_down(stack):
    unforced = stack.sql(
        "SELECT relname FROM pg_class WHERE relnamespace = 'aid'::regnamespace AND relkind = 'r'"
        " AND NOT (relrowsecurity AND relforcerowsecurity) ORDER BY 1"
    )
    assert unforced == [
        (name,)
        for name in "dispatch_turn job_kind orphan_deletion queue_access schema_migration".split()
    ]
    assert not stack.sql(
        "SELECT proname FROM pg_proc WHERE pronamespace = 'aid'::regnamespace AND prosecdef"
        " AND 'search_path=pg_catalog, pg_temp' = ANY (proconfig) IS NOT TRUE"
    )
    assert not stack.sql("SELECT FROM pg_shdepend WHERE refobjid = 'aid_background'::regrole")


def test_verdict_needs_the_current_token_and_the_digest_and_is_written_once(
    stack, client, paused_worker
):
    version = client.upload()
    (wakeup,) = stack.sql(
        "SELECT job_id, workspace_id, event_id, event_type FROM aid.domain_event_outbox"
        " WHERE workspace_id = %s",
        client.workspace,
    )
    clean = {"status": "clean", "sha256": version["sha256"]}
    with stack.login("worker") as worker:

        def claim():
            stack.sql(
                "UPDATE aid.background_job SET not_before = now() WHERE job_id = %s", wakeup[0]
            )
            token = uuid.uuid4()
            statement = (
                "SELECT outcome FROM aid.claim_scans(%s, %s, %s, %s::text[], %s, '1h', false)"
            )
            arrays = [[value] for value in (*wakeup, token)]
            assert worker.execute(statement, arrays).fetchone() == ("granted",)
            return token

        def finish(token, result):
            statement = (
                "SELECT outcome, error FROM aid.finish_scans(%s, %s, %s::jsonb[], '{}', '{}')"
            )
            return worker.execute(
                statement, [[wakeup[0]], [token], [json.dumps(result)]]
            ).fetchone()

        assert finish(None, clean)[0] == "lease_lost"
        stale = claim()
        assert finish(uuid.uuid4(), clean)[0] == "lease_lost"
        assert finish(stale, {"status": "clean"}) == ("retry", "digest_mismatch")
        assert finish(claim(), {"status": "pending"}) == ("retry", "result_refused")
        token = claim()
        assert finish(stale, clean)[0] == "lease_lost"
        assert finish(token, {"status": "malicious"})[0] == "succeeded"
        assert finish(token, clean)[0] == "finished"
    assert client.verdict(version)["security_status"] == "malicious"


@pytest.mark.parametrize(
    "change",
    [
        "document_version SET security_status = 'clean'",
        "document_version SET security_status = 'scanning'",
        "document_version SET scan_threat = NULL",
        "document_version SET size = 1",
        "blob SET sha256 = ''",
        "fact SET fact_type = 'document_version.clean'",
        "background_job SET attempts = 0",
    ],
)
def test_not_even_the_superuser_updates_evidence(stack, client, change):
    client.scanned(EICAR)
    with pytest.raises(IntegrityError):
        stack.sql(f"UPDATE aid.{change} WHERE workspace_id = %s", client.workspace)


def test_job_cannot_name_another_workspaces_version(stack, client):
    with pytest.raises(ForeignKeyViolation):
        stack.sql(
            "INSERT INTO aid.background_job (workspace_id, kind, version_id, correlation_id)"
            " VALUES (%s, 'scan', %s, '')",
            stack.new_client().workspace,
            client.upload()["version_id"],
        )


def refusal(stack, process, url):
    kind = process.removesuffix("_worker")
    result = aid(
        *([process] if kind == process else ["worker", "--kind", kind]),
        AID_DATABASE_URL=url,
        AID_BLOB_DIR=stack.blob_dir,
        AID_LISTEN="127.0.0.1:0",
        **DEVELOPMENT,
    )
    assert result.returncode == 2, result.stderr
    return result.stderr


@pytest.mark.parametrize("process", sorted({"api", "dispatcher"} | WORKERS))
def test_process_refuses_every_login_but_its_own(stack, process):
    for login in set(LOGINS) - {process}:
        assert "Forbidden: membership in aid_" in refusal(stack, process, stack.urls[login])
    assert "Forbidden: SUPERUSER" in refusal(stack, process, stack.urls["admin"])


@pytest.mark.parametrize(
    "process, change, named",
    [
        (
            "api",
            "GRANT EXECUTE ON FUNCTION aid.finish_scans TO {login}",
            "EXECUTE on aid.finish_scans",
        ),
        (
            "api",
            "GRANT UPDATE (security_status) ON aid.document_version TO {login}",
            "UPDATE (security_status) on aid.document_version",
        ),
        ("api", "GRANT aid_background TO {login}", "membership in aid_background"),
        ("api", "GRANT pg_write_all_data TO {login}", "membership in pg_write_all_data"),
        ("api", "ALTER ROLE {login} BYPASSRLS", "BYPASSRLS"),
        ("api", "ALTER ROLE {login} CREATEROLE", "CREATEROLE"),
        (
            "api",
            "CREATE ROLE {login}_far BYPASSRLS; CREATE ROLE {login}_near NOINHERIT"
            " IN ROLE {login}_far ROLE {login}",
            "BYPASSRLS",
        ),
        (
            "dispatcher",
            "CREATE ROLE {login}_far; GRANT SELECT (name) ON aid.version_name TO {login}_far;"
            " CREATE ROLE {login}_near NOINHERIT IN ROLE {login}_far ROLE {login}",
            "SELECT (name) on aid.version_name",
        ),
        (
            "dispatcher",
            "GRANT DELETE ON aid.queue_message TO {login}",
            "DELETE on aid.queue_message",
        ),
        ("worker", "GRANT aid_owner TO {login}", "membership in aid_owner"),
        ("worker", "REVOKE aid_scan_worker FROM {login}", "EXECUTE on aid.finish_scans"),
    ],
)
def test_self_certification_names_the_permission(stack, process, change, named):
    login = f"login_{uuid.uuid4().hex}"
    role = "aid_scan_worker" if process == "worker" else f"aid_{process}"
    stack.sql(f"CREATE ROLE {login} LOGIN PASSWORD 'secret' IN ROLE {role}")
    stack.sql(change.format(login=login))
    url = f"postgresql://{login}:secret@{stack.urls['admin'].partition('@')[2]}"
    assert named in refusal(stack, process, url)


def test_self_certification_sees_public_grants_and_lifted_guards(start):
    stack = start()
    stack.sql("GRANT EXECUTE ON FUNCTION aid.claim_scans TO PUBLIC")
    stack.sql(
        "ALTER TABLE aid.blob DISABLE ROW LEVEL SECURITY; DROP POLICY own_workspace ON aid.blob;"
        " ALTER ROLE aid_owner BYPASSRLS; CREATE POLICY open ON aid.document USING (true);"
        " ALTER TABLE aid.document_version DISABLE TRIGGER verdict_is_written_once;"
        " CREATE VIEW public.side_door AS TABLE aid.fact; GRANT SELECT ON side_door TO aid_api"
    )
    refused = refusal(stack, "api", stack.urls["api"])
    assert "EXECUTE on aid.claim_scans" in refused
    assert "aid.blob without forced row-level security" in refused
    for named in ("owner aid_owner", "policy open", "verdict_is_written_once", "view side_door"):
        assert named in refused


def test_migrate_needs_no_superuser(start):
    stack = start()
    stack.sql("CREATE ROLE deployer LOGIN PASSWORD 'secret' IN ROLE aid_owner")
    stack.sql("CREATE DATABASE deployed OWNER deployer")
    host = stack.urls["admin"].partition("@")[2].partition("/")[0]
    result = aid(
        "migrate", "--json", AID_DATABASE_URL=f"postgresql://deployer:secret@{host}/deployed"
    )
    assert result.returncode == 0, result.stderr
    assert "0001_tenancy.sql" in json.loads(result.stdout)["applied"]
