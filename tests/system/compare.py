"""Prints the table of docs/scanning.md: bare clamd beside AID, on the same files."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness import outcome
from samples import BASIC_MARKED, BASIC_ORDINARY, MARKED, PROSE, WRAPPINGS
from scanners import CIcap, Clamd
from stack import Stack


def bare(clamd):
    def judge(body):
        reply = clamd.scan(body)
        if reply.endswith("OK"):
            return "clean"
        return "alert" if "Heuristics." in reply else "malicious"

    return judge


def through(stack):
    def judge(body):
        status, reason = outcome(stack.client.scanned(body))
        return f"`{reason}`" if reason else status

    return judge


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_table(judges):
    print_row("File", *judges)
    print("|---" * (len(judges) + 1) + "|")
    for name, make in BASIC_MARKED.items():
        body = make()
        verdicts = [judge(body) for judge in judges.values()]
        print_row(f"`{name}`", *["**passed**" if v == "clean" else v for v in verdicts])
    for title, bodies, counted in [
        ("marked wrappings", [wrap(MARKED) for wrap in WRAPPINGS.values()], "passed"),
        ("ordinary files", [make() for make in BASIC_ORDINARY.values()], "refused"),
        ("harmless wrappings", [wrap(PROSE) for wrap in WRAPPINGS.values()], "refused"),
    ]:
        clean = [sum(judge(body) == "clean" for body in bodies) for judge in judges.values()]
        counts = [count if counted == "passed" else len(bodies) - count for count in clean]
        print_row(f"{len(bodies)} {title}", *[f"{count} {counted}" for count in counts])


def main():
    with ExitStack() as cleanup:

        def running(server):
            cleanup.callback(server.stop)
            return server

        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aid-compare-")))
        default = running(Clamd(root / "default", AlertExceedsMax="no", AlertEncrypted="no"))
        alerting = running(Clamd(root / "alerting"))
        icap = running(CIcap(root, alerting))
        on_clamd = Stack.local(root / "a", {"AID_CLAMD_ADDRESS": alerting.address}, scanner="clamd")
        running(on_clamd)
        on_icap = running(Stack.local(root / "b", {"AID_ICAP_URL": icap.url()}, scanner="icap"))
        print(default.ask(b"zVERSION\0"), end="\n\n")
        print_table(
            {
                "clamd, defaults": bare(default),
                "clamd, alerts on": bare(alerting),
                "AID on clamd": through(on_clamd),
                "AID on c-icap": through(on_icap),
            }
        )


if __name__ == "__main__":
    main()
