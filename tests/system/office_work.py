"""A workspace's vocabulary and rules, as the tests of automation share them."""

CLEAN, TEXT = "document_version.clean", "document_version.text_extracted"
FIELDS = [
    {"name": "number", "type": "text"},
    {"name": "total", "type": "number"},
    {"name": "issued", "type": "date"},
    {"name": "state", "type": "choice", "choices": ["Open", "Paid"]},
    {"name": "approver", "type": "person"},
]


def furnish(client):
    client.invoice = client.create("types", name="Invoice", fields=FIELDS)
    client.clerk = client.create("people", name="Clerk")
    return client


def rule(client, *steps, on=CLEAN, called="a rule", **when):
    return client.create("rules", name=called, on=on, when=when, steps=list(steps))


def set_field(name, **source):
    return {"set_field": {"name": name, **source}}


def metadata(document):
    return {key: document[key] for key in ("type", "assignee", "tags", "fields") if document[key]}
