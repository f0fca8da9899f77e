"""A request that says that it holds a piece of a file, or a wrapping of it, stores nothing."""

import pytest
from api_client import Client, read_reply

CONTENT = b"0123456789"
FORM = {"Content-Type": "multipart/form-data; boundary=b0"}
PIECE, WRAPPED = (400, "partial-upload"), (415, "unsupported-encoding")


def raw(query="", chunked=False, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda: (f"name=a&{query}", iter([CONTENT]) if chunked else CONTENT, headers)


def form(file_first=False, part="", headers=None, **fields):
    start = "--b0\r\nContent-Disposition: form-data; name="
    parts = [f'{start}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items()]
    file = f'{start}"file"; filename="a"\r\n{part}\r\n{CONTENT.decode()}\r\n'
    body = "".join([file, *parts] if file_first else [*parts, file]) + "--b0--\r\n"
    return lambda: ("", body.encode(), FORM | (headers or {}))


REFUSED = {
    "first range": (raw(Content_Range="bytes 0-9/20"), PIECE),
    "last range": (raw(Content_Range="bytes 10-19/20"), PIECE),
    "range of unknown total": (raw(Content_Range="bytes 0-9/*"), PIECE),
    "question for the offset": (raw(Content_Range="bytes */10"), PIECE),
    "body short of its range": (raw(Content_Range="bytes 0-19/20"), PIECE),
    "chunked and short of its range": (raw(chunked=True, Content_Range="bytes 0-19/20"), PIECE),
    "unreadable range": (raw(Content_Range="half"), PIECE),
    "range of a form": (form(headers={"Content-Range": "bytes 0-9/20"}), PIECE),
    "range of a part": (form(part="Content-Range: bytes 0-9/20\r\n"), PIECE),
    "tus creation": (raw(Tus_Resumable="1.0.0", Upload_Length="20"), PIECE),
    "tus offset": (raw(Upload_Offset="10"), PIECE),
    "tus without a length": (raw(Upload_Defer_Length="1"), PIECE),
    "IETF draft": (raw(Upload_Complete="?0"), PIECE),
    "Google": (raw(X_Goog_Upload_Command="upload", X_Goog_Upload_Offset="0"), PIECE),
    "Dropzone": (form(dzchunkindex=0, dztotalchunkcount=2), PIECE),
    "fields behind the file": (form(file_first=True, qqpartindex=0, qqtotalparts=2), PIECE),
    "Flow.js": (form(flowChunkNumber=1, flowTotalChunks=2), PIECE),
    "Plupload": (form(chunk=0, chunks=2), PIECE),
    "ng-file-upload": (form(_chunkNumber=0, _totalSize=20), PIECE),
    "Kendo UI": (form(metadata='{"chunkIndex": 0, "totalChunks": 2}'), PIECE),
    "aws-chunked": (raw(X_Amz_Content_Sha256="STREAMING-UNSIGNED-PAYLOAD-TRAILER"), WRAPPED),
    "base64": (raw(Content_Transfer_Encoding="base64"), WRAPPED),
    "byte ranges": (raw(Content_Type="multipart/byteranges; boundary=b0"), WRAPPED),
    "packed part": (form(part="Content-Encoding: gzip\r\n"), (400, "malformed-multipart")),
}
WHOLE = {
    "range": raw(Content_Range="bytes 0-9/10"),
    "range, chunked": raw(chunked=True, Content_Range="Bytes=0-9/10"),
    "range of a form": form(headers={"Content-Range": "bytes 0-9/10"}),
    "Apple": raw(Upload_Complete="?1", Upload_Draft_Interop_Version="6"),
    "binary": raw(Content_Transfer_Encoding="binary"),
    "Dropzone": form(dzchunkindex=0, dztotalchunkcount=1),
    "Plupload": form(chunk=0, chunks=1),
    "character set of a part": form(part="Content-Encoding: UTF-8\r\n"),
    "an application's own fields": form(chunks=5, partNumber=7, metadata="x" * 5000),
}


def send(client, method, url, request):
    query, body, headers = request()
    return client.request(method, f"{url}?{query}", body, headers)


def test_a_piece_is_refused_and_leaves_the_ticket_whole(stack, client):
    ticket, browser = client.create("tickets")["url"], Client(client.url, "")
    for name, (request, problem) in REFUSED.items():
        assert send(browser, "PUT", ticket, request).problem == problem, name
        assert send(client, "POST", "/v1/documents", request).problem == problem, name
    for query in (
        "resumableChunkNumber=1&resumableTotalChunks=2",
        "partNumber=1&uploadId=a",
        "comp=block&blockid=YQ",
    ):
        assert send(browser, "PUT", ticket, raw(query)).problem == PIECE, query
    assert stack.holds_nothing_of(client)
    assert send(browser, "PUT", ticket, raw("resumableTotalChunks=1")).json["size"] == len(CONTENT)


@pytest.mark.parametrize("name", WHOLE)
def test_a_piece_that_is_the_whole_file_is_an_ordinary_upload(client, name):
    version = send(client, "POST", "/v1/documents", WHOLE[name]).json
    assert client.content(client.verdict(version)).body == CONTENT


def test_the_refusal_comes_before_the_body_and_names_its_cause(client):
    line = "POST /v1/documents?name=a"
    with client.begin(line, "Content-Length: 99", "Content-Range: bytes 0-98/200") as connection:
        reply = read_reply(connection)
    assert (reply.problem, "Content-Range" in reply.json["detail"]) == (PIECE, True)
