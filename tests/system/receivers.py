"""A webhook endpoint on loopback, and the specification's own library to check what it gets."""

import json
import subprocess

from harness import ROOT, environment, until
from proxy import Mock

VERIFY = """
const {Webhook} = require("standardwebhooks");
const {secret, calls} = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(calls.map(({body, headers}) => {
  try { return new Webhook(secret).verify(body, headers); } catch { return null; }
})));
"""


class Receiver(Mock):
    def __init__(self, tls=None):
        super().__init__(lambda _: (self.status, {}, b"thanks"), tls)
        self.status = 200

    def events(self, count):
        until(lambda: len(self.calls) >= count)
        return [json.loads(call.body) for call in self.calls]


def verified(secret, calls):
    """The payload of each call, or None where its signature does not hold."""
    calls = [{"body": call.body.decode(), "headers": call.headers} for call in calls]
    result = subprocess.run(
        ["node", "-e", VERIFY],
        input=json.dumps({"secret": secret, "calls": calls}),
        env=environment({"NODE_PATH": ROOT / "build/tools/standardwebhooks/node_modules"}),
        text=True,
        capture_output=True,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
