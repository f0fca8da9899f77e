"""That erasure removes the bytes. It runs on every store."""

from harness import EICAR


def test_the_bytes_of_every_version_go_and_no_others(stack, client):
    kept, first = client.scanned(b"kept"), client.scanned()
    path = f"/v1/documents/{first['document_id']}"
    client.scanned(EICAR, path=f"{path}/versions")
    assert client.send("DELETE", path).status == 204
    stack.settle(client)
    assert stack.jobs(client, "erasure") == [("succeeded", 1, None)] * 2
    assert (len(stack.blobs(client)), client.content(kept).body) == (1, b"kept")
