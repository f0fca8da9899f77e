"""What processes report of themselves, and who may."""

import pytest
from actors import new_id
from psycopg.errors import CheckViolation, InsufficientPrivilege

SCAN = "aid_scan_worker"


def report(db, largest=None, process=None, stopped=False, **changed):
    given = {"login": "worker", "role": SCAN, "host": "host", "faults": []} | changed
    words = given["role"], process or new_id(), given["host"], given["faults"], largest, stopped
    db.report_health(*words, login=given["login"])


def standing(db):
    return sorted((row.largest_file, row.is_live) for row in db.read_health([SCAN]))


def limit(db):
    return db.read_scan_limit()[0].largest_file


@pytest.mark.parametrize("login", ["api", "dispatcher", "recheck_worker", "repair", "maintenance"])
def test_no_process_speaks_for_another_role(db, login):
    with pytest.raises(InsufficientPrivilege, match="may not speak"):
        report(db, login=login)


def test_anothers_process_id_changes_nothing_of_it(db):
    report(db, 5, process := new_id())
    report(db, 1, process, login="api", role="aid_api")
    assert (standing(db), limit(db)) == ([(5, True)], 5)


@pytest.mark.parametrize("changed", [{"host": "a file.txt"}, {"faults": ["run this"]}])
def test_a_report_holds_no_free_text(db, changed):
    with pytest.raises(CheckViolation):
        report(db, **changed)


def test_live_processes_count_and_else_the_last_one(db):
    assert (standing(db), limit(db)) == ([], None)
    report(db, 1)
    db.pass_time("9s")
    report(db, 2, stopped=True)
    report(db, 4), report(db, 3), report(db, 5, last := new_id())
    assert (standing(db), limit(db)) == ([(3, True), (4, True), (5, True)], 3)

    report(db, 6, last)
    db.pass_time("9s")
    report(db, 1, login="api", role="aid_api")
    assert (standing(db), limit(db)) == ([(6, False)], 6)


def test_only_a_successor_removes_an_old_report_and_it_waits_for_none(db):
    report(db, 1), report(db, 2), report(db, 3, login="api", role="aid_api")
    db.pass_time("2h")
    report_of = "process_health WHERE largest_file = 2"
    with db.locked(report_of):
        db.without_waiting(lambda: report(db, 4))
    assert db.column("SELECT largest_file FROM aid.process_health ORDER BY 1") == [2, 3, 4]
