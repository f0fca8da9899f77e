"""A worker's cursor on its queue may pass a message over, but cannot strand it."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import outcome, until


@pytest.mark.parametrize("is_busy", [False, True])
def test_a_message_that_lands_behind_the_cursor_is_received(start, is_busy):
    stack = start({"AID_RECONCILE_EVERY": 0})
    client = stack.client
    stack.pause("worker")
    late = client.upload()
    hide = "UPDATE aid.queue_message SET visible_at = 'infinity' RETURNING message_id"
    ((message,),) = until(lambda: stack.sql(hide))
    stack.signal("worker", signal.SIGCONT)
    client.scanned()

    def keep_busy(_):
        while is_busy:
            client.upload()

    # As a send would that took an hour to commit.
    an_hour_ago = "now() - interval '1 hour'"
    stack.sql(
        f"UPDATE aid.queue_message SET visible_at = {an_hour_ago} WHERE message_id = {message}"
    )
    with ThreadPoolExecutor(4) as pool:
        senders = pool.map(keep_busy, range(4))
        try:
            assert outcome(client.verdict(late)) == ("clean", None)
        finally:
            is_busy = False
        list(senders)
