"""Every process behind PgBouncer in transaction mode."""

from harness import LOGINS, as_ordinary_user
from load import Load
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from servers import Server, free_port
from stack import Stack


class PgBouncer(Server):
    """With one connection for each login, so that whatever a session kept would be shared."""

    def __init__(self, deployment):
        self.folder, self.port = deployment.folder / "pgbouncer", free_port()
        self.folder.mkdir()
        self.options = {"cwd": self.folder, **as_ordinary_user(self.folder)}
        logins = map(conninfo_to_dict, deployment.urls.values())
        (self.folder / "users").write_text(
            "".join('"{user}" "{password}"\n'.format(**x) for x in logins)
        )
        (self.folder / "ini").write_text(
            f"[databases]\naid = host=127.0.0.1 port={deployment.postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n"
        )
        self.start()

    def start(self):
        self.launch("pgbouncer", "ini")


def test_all_work_is_done_through_a_pooler_that_is_killed_meanwhile(folder, running, postgres):
    deployment = Stack.deploy(folder, postgres)
    pooler = running(PgBouncer(deployment))
    for login in LOGINS:
        deployment.urls[login] = make_conninfo(deployment.urls[login], port=pooler.port)
    load = running(Load(running(deployment).start()))
    load.advance(10)
    pooler.stop()
    pooler.start()
    load.advance(10)
    assert set(load.verify()) == {"clean", "malicious", "deleted"}

    assert deployment.sql("SELECT FROM pg_stat_activity WHERE usename = 'aid_api_login'") == [()]
    for owner, version, _ in load.acknowledged:
        stranger = next(client for client in load.clients if client is not owner)
        owner.content(version)
        assert stranger.content(version).status == 404
