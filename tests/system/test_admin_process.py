"""`aid admin` as a service of its own, beside a database that comes and goes."""

import json

from api_client import Client
from harness import PATIENCE, until
from servers import free_port
from stack import Stack


def test_it_needs_only_its_login_and_the_doctor_knows_of_it_once_it_has_run(
    folder, running, postgres
):
    def diagnosis():
        checks = json.loads(deployment.as_operator("doctor").stdout)["checks"]
        return [check["status"] for check in checks if check["name"] == "admin"]

    address = f"127.0.0.1:{free_port()}"
    deployment = running(Stack.deploy(folder, postgres))
    assert diagnosis() == []
    deployment.start("admin_api", AID_ADMIN_LISTEN=address, AID_BLOB_DIR="")
    admin = Client(f"http://{address}", deployment.operate("admin-key", "create")["admin_key"])
    assert admin.send("POST", "/admin/v1/workspaces", {"name": "Acme"}).status == 201
    assert diagnosis() == ["ok"]

    postgres.stop()
    assert admin.get("/healthz").status == 200
    for path in ("/readyz", "/admin/v1/workspaces"):
        assert admin.get(path).problem == (503, "database-unavailable")
    postgres.start()
    until(lambda: admin.get("/readyz").status == 200)
    assert [one["name"] for one in admin.get("/admin/v1/workspaces").json["items"]] == ["Acme"]

    deployment.processes["admin_api"].terminate()
    assert deployment.processes["admin_api"].wait(PATIENCE) == 0
    until(lambda: diagnosis() == ["warning"])
