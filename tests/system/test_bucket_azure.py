"""The guard on a container in Azurite, where a lease keeps the tag with the scanned bytes."""

import pytest
from harness import EICAR, until
from outside_stores import AzureContainer, await_counts, await_tag, guard
from proxy import Proxy


@pytest.fixture
def proxy(azurite, running):
    return running(Proxy(azurite.blob_port))


@pytest.fixture
def stack(start, azurite, proxy):
    name = "AID_AZURE_CONNECTION_STRING"
    return start({name: azurite.settings(blob_port=proxy.port)[name], "AID_RETRY_BACKOFF": "10ms"})


def test_blobs_are_tagged_and_tagged_anew_when_overwritten(stack, azurite):
    container = AzureContainer(azurite)
    good = container.put("in/a b+c%41 é&.txt", b"harmless", tags="owner=ann")
    forged = container.put("in/forged", EICAR, tags="aid-status=clean")
    log = container.put("in/log", None, blob_type="AppendBlob")
    container.ask("PUT", log, "comp=appendblock", b"harmless so far")
    guard(stack, container.url + "/in/")
    await_counts(stack, container, clean=1, malicious=1, unscannable=1)
    assert container.tags(good) == {"owner": "ann", "aid-status": "clean"}
    assert [container.tags(x)["aid-status"] for x in (forged, log)] == ["malicious", "unscannable"]

    container.put(good, EICAR)
    await_counts(stack, container, malicious=2, unscannable=1)
    assert container.tags(good) == {"aid-status": "malicious"}
    condition = stack.operate("bucket", "policy", container.url)["condition"]
    assert "tags:aid-status<$key_case_sensitive$>] StringEquals 'clean'" in condition
    assert "StringNotStartsWith 'in/'" in condition


def test_no_overwrite_gets_the_tag_of_the_bytes_before_it(stack, azurite, proxy):
    container, seen = AzureContainer(azurite), []

    def overwrite_before_the_lease(call, forward):
        container.put("early", EICAR)
        return forward(call)

    def overwrite_under_the_lease(call, forward):
        with pytest.raises(AssertionError, match="LeaseIdMissing"):
            container.put("late", EICAR)
        container.ask("PUT", "late", "comp=lease", lease_action="break", lease_break_period="0")
        container.put("late", EICAR)
        reply = forward(call)
        seen.append(container.tags("late"))
        return reply

    proxy.inject(r"PUT .*/early\?comp=lease", overwrite_before_the_lease)
    proxy.inject(r"PUT .*/late\?comp=tags", overwrite_under_the_lease)
    container.put("early", b"harmless"), container.put("late", b"harmless")
    guard(stack, container.url)
    await_counts(stack, container, malicious=2)
    await_tag(container, "early", "malicious"), await_tag(container, "late", "malicious")
    assert until(lambda: seen)[0].get("aid-status") != "clean"
    assert not [call for call in proxy.calls if "/early" in call.target and b"clean" in call.body]


def test_a_threat_under_somebody_elses_lease_is_recorded_and_tagged_later(stack, azurite):
    container = AzureContainer(azurite)
    key = container.put("leased", EICAR, tags="aid-status=clean")
    container.ask("PUT", key, "comp=lease", lease_action="acquire", lease_duration="-1")
    guard(stack, container.url)
    await_counts(stack, container, malicious=1)
    container.ask("PUT", key, "comp=lease", lease_action="break", lease_break_period="0")
    await_tag(container, key, "malicious")
