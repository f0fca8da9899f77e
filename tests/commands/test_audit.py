"""The access log, legal holds, retention and bulk deletion."""

from types import SimpleNamespace

from actors import FIRST, Job, by_column, new_id, outcomes, secret


def prune_all(db, what, retention="0", most=5):
    last, pruned = FIRST, 0
    while last:
        ((count, last),) = db.call(f"prune_{what}", last, retention, most)
        pruned += count
    return pruned


def test_hold_beats_every_way_of_deleting(db, own):
    held = own.scanned(status="malicious")
    assert own.hold(held) == "changed"
    own.change_workspace({"retention": 1})
    db.pass_time("1h")
    assert outcomes(own.delete_document(held.document, None, "test")) == ["legal_hold"]
    assert outcomes(own.delete_workspace()) == ["legal_hold"]
    assert prune_all(db, "blocked_versions") == prune_all(db, "expired_versions") == 0
    assert own.status(held) == "malicious" and db.authenticate_keys([own.key])[0].key_id


def test_only_a_key_of_the_workspace_with_configure_lifts_a_hold(own, other):
    upload = own.upload()
    ((_, writer),) = own.create_key(secret(), "", ["read", "write"])
    assert own.hold(upload, False, writer) == own.hold(upload, True, writer) == "changed"
    assert own.hold(upload, False, writer) == "hold_needs_configure"
    assert own.hold(upload, False, other.key_id) == "hold_needs_configure"
    assert own.document(upload).revision == 2
    assert own.hold(upload, False) == "changed" and own.delete(upload)


def test_hold_cannot_land_behind_the_deletion_of_its_workspace(own):
    upload = own.upload()
    own.delete_workspace()
    assert own.hold(upload) == "not_found"


def test_retention_goes_by_each_version_and_each_workspace(db, own, other):
    old, theirs = [own.upload() for _ in range(3)], [other.upload() for _ in range(2)]
    own.hold(old[0])
    db.pass_time("2h")
    newer, young = own.upload(old[1], name="newer"), own.upload()
    assert prune_all(db, "expired_versions") == 0
    own.change_workspace({"retention": 3600})
    other.change_workspace({"retention": 3 * 3600})
    assert prune_all(db, "expired_versions") == 2
    left = db.column("SELECT version_id FROM aid.version_detail ORDER BY 1")
    assert left == [x.version for x in (old[0], *theirs, newer, young)]
    db.pass_time("2h")
    assert prune_all(db, "expired_versions") == 4


def test_log_is_pruned_by_age_and_with_its_workspace(db, own, other):
    for _ in range(7):
        own.upload()
    db.pass_time("2h")
    young = own.upload(), other.upload()
    assert prune_all(db, "access_log", "1h") == 11
    other.delete_workspace()
    assert prune_all(db, "access_log", "1h") == 1
    assert db.column("SELECT version_id FROM aid.access_entry") == [young[0].version]


def test_downloads_of_one_commit_keep_to_their_own_workspaces(db, own, other):
    ours, theirs, blocked = own.scanned(), other.scanned(), own.scanned(status="malicious")
    asked = [(own, ours), (own, theirs), (other, theirs), (own, blocked)]
    rows = db.open_contents(*by_column((t.id, u.version, t.key_id, "key") for t, u in asked))
    assert [(row.security_status, row.blob_id) for row in rows] == [
        *(("clean", ours.blob), (None, None), ("clean", theirs.blob), ("malicious", None))
    ]
    assert db.sql(
        "SELECT workspace_id, key_id, action FROM aid.access_entry"
        " WHERE action ~ 'download' ORDER BY entry_id"
    ) == [
        (own.id, own.key_id, "download"),
        (other.id, other.key_id, "download"),
        (own.id, own.key_id, "download_refused"),
    ]


def test_receipt_outlives_the_rows(db, own):
    upload = own.erase(own.scanned())
    receipt = own.read_erasure(upload.document)
    db.sql("UPDATE aid.domain_event_outbox SET status = 'dispatched', dispatched_at = now()")
    for what in ("jobs", "facts", "deleted_documents"):
        db.prune(what, "-1s")
    assert db.count("document") == 0 and own.read_erasure(upload.document) == receipt != []


def test_bulk_deletion_that_fails_says_so_and_can_be_retried(db, own, other):
    own.upload(), other.upload()
    deletion = SimpleNamespace(version=new_id())

    def state():
        (row,) = own.read_bulk_deletion(deletion.version)
        return row.item["status"], row.item["total"], row.item["deleted"]

    for _ in range(2):
        own.begin_bulk_deletion(deletion.version, {}, own.key_id)
    assert db.count("background_job WHERE kind = 'erasure'") == 1
    Job(db, deletion, "erasure").run({})
    assert state() == ("deleting", 1, 0)
    failed = Job(db, deletion, "erasure").exhaust()
    assert state() == ("failed", 1, 0) and db.prune("bulk_deletions", "0").pruned == 0
    db.retry_jobs([failed.id], 1)
    Job(db, deletion, "erasure").run({})
    assert state() == ("done", 1, 1) and db.count("version_detail") == 1
