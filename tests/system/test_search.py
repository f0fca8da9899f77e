"""GET /v1/documents?q="""

from itertools import islice, product
from string import ascii_lowercase

import pytest

TEXTS = {
    "menu.txt": "Crème brûlée et café au lait. Le CAFÉ ferme tôt.",
    "letter.txt": "Filler word. " * 3000
    + "We met at the cafe about invoice INV-2026-0417 <b>today</b>.",
    "Straße.txt": "Die Größe der Rechnung 2026 und 0417.",
    "cjk.txt": "这是三月份的发票，请查收。",
}


@pytest.fixture(scope="module")
def library(stack):
    client = stack.new_client()
    client.change("workspace", extract_text=True)
    for name, text in TEXTS.items():
        client.upload(text.encode(), name)
    stack.settle(client)
    return client


@pytest.mark.parametrize(
    "typed, names",
    [
        ("cafe", ["menu.txt", "letter.txt"]),
        ("  CAFE\u0301 ", ["menu.txt", "letter.txt"]),
        ("brulee café", ["menu.txt"]),
        ("cafe -lait", ["letter.txt"]),
        ("inv-2026-0417", ["letter.txt"]),
        ("2026-0417", ["letter.txt"]),
        ("“at the café”", ["letter.txt"]),
        ('"the at cafe"', []),
        ('"cafe au', ["menu.txt"]),
        ("rechn*", ["Straße.txt"]),
        ("rechn", []),
        ("01*", []),
        ("GRÖSSE", ["Straße.txt"]),
        ("strasse", ["Straße.txt"]),
        ("发票", ["cjk.txt"]),
        ("票发", []),
        ("café' & | ! ( :* \\ \0", ["menu.txt", "letter.txt"]),
        ("-cafe", []),
        ("&&&", []),
    ],
)
def test_queries_as_people_type_them(library, typed, names):
    assert [item["name"] for item in library.items("documents", q=typed)] == names


def test_a_snippet_is_plain_text_around_the_hit(library):
    (hit,) = library.items("documents", q="inv-2026-0417 today")
    snippet = hit["match"]["snippet"]
    assert snippet.startswith("…") and snippet.endswith("<b>today</b>.") and len(snippet) < 250
    assert [snippet[a:b] for a, b in hit["match"]["highlights"]] == ["INV-2026-0417", "today"]


def test_pages_filters_and_other_workspaces(stack, library):
    first = library.get("/v1/documents?q=cafe&limit=1").json
    second = library.get(f"/v1/documents?q=cafe&limit=1&cursor={first['next_cursor']}").json
    assert (second["items"][0]["name"], second["next_cursor"]) == ("letter.txt", None)
    library.change(f"documents/{second['items'][0]['document_id']}", tags=["post"])
    assert [item["name"] for item in library.items("documents", q="cafe", tag="POST")] == [
        "letter.txt"
    ]
    assert stack.new_client().items("documents", q="cafe") == []
    for wrong in ("q=%ff", "q=" + "a" * 501, "q=a&limit=101", "q=a&cursor=x"):
        assert library.get(f"/v1/documents?{wrong}").problem == (400, "invalid-parameter")


def test_a_document_is_found_by_its_newest_released_version(stack, client):
    client.change("workspace", extract_text=True)
    old = client.scanned(b"draft agreement")
    new = client.scanned(b"final agreement", path=f"/v1/documents/{old['document_id']}/versions")
    stack.settle(client)

    def hits(word):
        return [item["match"]["version_id"] for item in client.items("documents", q=word)]

    assert (hits("draft"), hits("agreement")) == ([], [new["version_id"]])
    stack.withdraw(new)
    assert (hits("final"), hits("agreement")) == ([], [old["version_id"]])


def test_a_text_with_more_words_than_an_entry_holds_is_found_by_those_that_fit(stack, client):
    client.change("workspace", extract_text=True)
    words = ["".join(letters) for letters in islice(product(ascii_lowercase, repeat=4), 200_000)]
    client.scanned(" ".join(reversed(words)).encode())
    stack.settle(client)
    assert len(client.items("documents", q=f"{words[-1]} {words[-100_000]}")) == 1


def test_search_reads_by_its_index(stack, library):
    with stack.login("api") as api, api.transaction():
        api.execute(
            "SELECT aid.search_documents(%s, '{}', '''cafe''', '{\" cafe \"}', '{}', 0, 9)",
            [library.workspace],
        )
        scans = api.execute(
            "SELECT pg_stat_get_xact_numscans('aid.search_entry_by_word'::regclass),"
            " pg_stat_get_xact_numscans('aid.search_entry'::regclass)"
        )
        assert scans.fetchone() == (1, 0)
