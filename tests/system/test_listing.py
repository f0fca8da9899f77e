"""Filtering, sorting and finding documents by name, and deleting what a filter selects."""

import random
from urllib.parse import urlencode

import pytest
from harness import EICAR, until

NAMES = ["apple.txt", "Äpfel.txt", "APRIL 50%.txt", "a_b.txt", "Zebra.txt", "zoo.txt", "請求書.txt"]


def names(client, **parameters):
    return [item["name"] for item in every_page(client, **parameters)]


def every_page(client, **parameters):
    while True:
        reply = client.get("/v1/documents?" + urlencode(parameters, doseq=True))
        assert reply.status == 200, reply.body
        yield from reply.json["items"]
        if not (cursor := reply.json["next_cursor"]):
            return
        parameters["cursor"] = cursor


def delete(client, version):
    assert client.send("DELETE", f"/v1/documents/{version['document_id']}").status == 204


def test_sorted_by_name_without_case_or_accents(client):
    for name in random.Random(1).sample(NAMES, len(NAMES)):
        client.upload(name=name)
    ascending = ["a_b.txt", "Äpfel.txt", "apple.txt", "APRIL 50%.txt", *NAMES[4:]]
    assert names(client, sort="name", limit=2) == ascending
    assert names(client, sort="-name", limit=3) == ascending[::-1]
    for prefix, found in [("AP", 3), ("äp", 3), ("a_", 1), ("april 50%", 1), ("%", 0), ("請", 1)]:
        assert len(names(client, name_prefix=prefix)) == found, prefix


def test_every_filter_with_every_sort_agrees_with_the_documents(client):
    chance, documents = random.Random(2), []
    for number in range(24):
        body = EICAR if number % 5 == 0 else b"x" * chance.choice([1, 2, 2, 3, 100])
        name, tags = chance.choice(["aa", "Ab", "b", "c"]), chance.sample(["x", "y", "z"], 2)
        version = client.scanned(body, name, path="/v1/documents")
        if number % 3 == 0:
            path = f"/v1/documents/{version['document_id']}/versions?reference=r{number % 2}&"
            assert client.request("POST", f"{path}name={name}2&wait=60", b"yy").status == 201
        changed = f"documents/{version['document_id']}"
        documents.append(client.change(changed, tags=tags[:1], legal_hold=number % 4 == 0))

    def size(document):
        return document["latest_version"]["size"]

    middle = documents[12]["created_at"]
    filters = [
        ({}, lambda d: True),
        ({"security_status": "malicious,pending"}, lambda d: d["security_status"] == "malicious"),
        ({"security_status": ["malicious", "clean"]}, lambda d: True),
        ({"tag": ["x", "y", "unknown"]}, lambda d: d["tags"] != ["z"]),
        ({"reference": ["r0", "r1"]}, lambda d: d["reference"]),
        ({"min_size": 2, "max_size": "3B"}, lambda d: 2 <= size(d) <= 3),
        ({"name_prefix": "a"}, lambda d: d["name"][0] in "aA"),
        ({"legal_hold": "true"}, lambda d: d["legal_hold"]),
        ({"legal_hold": "false"}, lambda d: not d["legal_hold"]),
        ({"created_after": middle}, lambda d: d["created_at"] >= middle),
        ({"created_before": middle}, lambda d: d["created_at"] < middle),
    ]
    keys = {"created_at": lambda d: 0, "name": lambda d: d["name"].lower(), "size": size}
    for first, passes_first in filters:
        for sort in [sign + field for field in keys for sign in ("", "-")]:
            second, passes_second = chance.choice([f for f in filters if not f[0].keys() & first])
            expected = sorted(
                (keys[sort.lstrip("-")](d), d["document_id"])
                for d in documents
                if passes_first(d) and passes_second(d)
            )[:: -1 if sort[0] == "-" else 1]
            listed = every_page(client, **first, **second, sort=sort, limit=5)
            assert [d["document_id"] for d in listed] == [id for _, id in expected], (first, second)


def test_list_goes_on_behind_a_document_that_has_gone(client):
    versions = [client.upload(name=name) for name in "abc"]
    cursor = client.get("/v1/documents?sort=name&limit=1").json["next_cursor"]
    delete(client, versions[0])
    assert names(client, sort="name", cursor=cursor) == ["b", "c"]
    for query in (f"sort=size&cursor={cursor}", f"cursor={cursor}", "sort=name&cursor=1"):
        assert client.get(f"/v1/documents?{query}").problem == (400, "invalid-parameter")


def test_times_as_people_write_them(client):
    client.upload()
    for time in ["2001-02-03", "2001-02-03T04:05:06+01:00", "2001-02-03%2004:05", "36h"]:
        assert len(client.get(f"/v1/documents?created_after={time}").json["items"]) == 1, time
        assert client.get(f"/v1/documents?created_before={time}").json["items"] == [], time


@pytest.mark.parametrize(
    "query",
    "created_after=yesterday created_before=2026-02-30 min_size=-1 max_size=1M sort=colour"
    " q=a&sort=name legal_hold=yes security_status=, security_status=clean,good name_prefix="
    " name_prefix=%00 tag=a&tag= sort=name&sort=size tag...=a".split(),
)
def test_bad_parameter_is_refused(stack, query):
    assert stack.client.get(f"/v1/documents?{query}").problem == (400, "invalid-parameter")


def test_search_finds_names_without_text_and_of_blocked_files(stack, client):
    blocked = client.scanned(EICAR, "Invoice_March-2026.exe")
    for name in ["Straße Œuvre.txt", "請求書2026.pdf", "हिन्दी रिपोर्ट.txt", "ΟΔΟΣ it's.txt", "..."]:
        client.scanned(name=name)
    for name in ["scan0301.pdf", "scanner.pdf"]:
        client.scanned(name=name)
    stack.new_client().scanned(name="invoice.txt")
    for query, found in [
        ("invoice", 1),
        ("Invoice_March-2026.exe", 1),
        ("inv*", 1),
        ("scan", 1),
        ("Scan0301", 1),
        ("scan03*", 1),
        ("inv", 0),
        ('"march invoice"', 0),
        ("2026", 2),
        ("2026 -march", 1),
        ("STRASSE oeuvre", 1),
        ("請求", 1),
        ("रिपोर्ट", 1),
        ("οδος it's", 1),
    ]:
        assert len(names(client, q=query, limit=1)) == found, query
    assert names(client, q="2026", security_status="malicious", min_size=1) == [blocked["name"]]

    client.change(f"documents/{blocked['document_id']}", name="renamed.exe")
    assert (names(client, q="invoice"), names(client, q="renamed")) == ([], ["renamed.exe"])
    delete(client, blocked)
    assert names(client, q="renamed") == []
    assert not stack.sql(
        "SELECT FROM aid.document_listing WHERE document_id = %s", blocked["document_id"]
    )


def test_bulk_deletion_takes_what_matched_and_spares_what_is_held(stack, client):
    doomed = [client.upload(name=f"old {number}") for number in range(205)]
    kept, bystander = client.upload(name="new"), stack.new_client()
    bystander.upload(name="old")
    client.change(f"documents/{doomed[100]['document_id']}", legal_hold=True)

    with stack.frozen("erasure_worker"):
        begun = client.send("POST", "/v1/deletions?name_prefix=old")
        assert (begun.status, begun.json["status"], begun.json["total"]) == (202, "counting", None)
        client.upload(name="old, but later")
    path = begun.headers["Location"]
    done = until(lambda: (deletion := client.get(path).json)["status"] == "done" and deletion)
    assert (done["total"], done["deleted"], done["held"]) == (205, 204, 1) and done["finished_at"]
    assert names(client) == ["old, but later", kept["name"], "old 100"]
    assert bystander.get(path).problem == (404, "not-found") and names(bystander) == ["old"]

    stack.settle(client)
    assert len(stack.blobs(client)) == 3
    receipt = client.get(f"/v1/documents/{doomed[0]['document_id']}/erasure").json
    assert (receipt["status"], receipt["cause"]) == ("erased", "bulk_deletion")
    assert stack.sql("SELECT filter FROM aid.bulk_deletion") == [(None,)]


def test_bulk_deletion_never_guesses(client):
    client.upload()
    for query in ["", "all=false", "created_before=", "all=true&tag=", "min_size=%20", "q=a"]:
        assert client.send("POST", f"/v1/deletions?{query}").problem == (400, "invalid-parameter")
    for months in ["6m", "1M", "0"]:
        refused = client.send("POST", f"/v1/deletions?created_before={months}")
        assert refused.problem == (400, "invalid-parameter")
    assert names(client, name_prefix="\u0301") == names(client, name_prefix="\u0301", q="a") == []
    with_body = client.send("POST", "/v1/deletions?all=true", {"tag": "old"})
    assert with_body.problem == (400, "invalid-body") and names(client) == ["a.txt"]
    assert client.send("POST", "/v1/deletions?all=true").status == 202
    until(lambda: names(client) == [])
