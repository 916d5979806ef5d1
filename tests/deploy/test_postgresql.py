"""What docs/operations.md says of failover and of poolers."""

import json
import signal

import pytest

from support.containers import BUILD_PATIENCE_S, Container, Image
from support.installed import JOB
from support.programs import wait_until

DATA = "/var/lib/gpufarm"
POOLER = f"""\
[databases]
postgres = host=127.0.0.1 port=5432
[pgbouncer]
listen_addr = 127.0.0.1
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {DATA}/users
pool_mode = session
"""


@pytest.fixture(scope="module")
def image(build_image):
    with Image(build_image("database")) as image:
        with Container(image.root) as container:
            install = "apt-get update && apt-get install -y --no-install-recommends pgbouncer"
            container.run("sh", "-c", install, timeout=BUILD_PATIENCE_S)
        yield image


class Site:
    """Containers that share one set of files."""

    def __init__(self, image, network):
        self.image, self.network = image, network
        self.env = {
            **image.env,
            "PGHOST": "127.0.0.1",
            "PGDATABASE": "postgres",
            "PGPASSFILE": "/secrets/database/pgpass",
            "GPUFARM_URL": "http://127.0.0.1:7420",
            "GPUFARM_TOKEN_FILE": f"{DATA}/api-token",
        }
        self.shell = self.container()
        self.shell.run("find", DATA, "-mindepth", "1", "-delete")
        self.primary = self.start("primary", "start-database")
        self.primary.wait_until_passes("pg_isready")

    def container(self, **env):
        user = self.image.config["User"]
        return Container(self.image.root, self.network, user=user, env={**self.env, **env})

    def start(self, name, *command, **env):
        container = self.container(**env)
        container.start(self.network.folder / f"{name}.log", *command)
        return container

    def start_farm(self, url):
        join = f"--join-token-file={DATA}/join-token"
        command = "gpufarm-coordinator", join, f"--api-token-file={DATA}/api-token"
        self.start("coordinator", *command, GPUFARM_DATABASE_URL=url).wait_until_passes(
            "gpufarm", "jobs"
        )
        self.start(
            "agent",
            "gpufarm-agent",
            join,
            "--coordinator=127.0.0.1:7421",
            f"--state-dir={DATA}/agent",
        )
        wait_until(lambda: self.listing("devices"), "the agent has joined")

    def listing(self, name):
        return json.loads(self.shell.run("gpufarm", name, "--format=json").stdout)

    def sql(self, query):
        return self.shell.run("psql", "-Atc", query).stdout.strip()


@pytest.fixture
def site(image, network):
    return Site(image, network)


def test_the_coordinator_follows_a_failover(site):
    rule = "host replication all all scram-sha-256"
    site.shell.run("sh", "-c", f"echo {rule} >>{DATA}/postgres/pg_hba.conf")
    site.sql("SELECT pg_reload_conf()")
    site.shell.run("pg_basebackup", "-R", "--checkpoint=fast", "-D", f"{DATA}/standby")
    locks = "--max_locks_per_transaction=" + site.sql("SHOW max_locks_per_transaction")
    standby = site.start("standby", "postgres", "-D", f"{DATA}/standby", "-p5433", "-k", "", locks)
    standby.wait_until_passes("pg_isready", "-p5433")
    site.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
    site.sql("SELECT pg_reload_conf()")
    site.start_farm("postgresql://127.0.0.1:5433,127.0.0.1:5432/postgres")
    site.shell.run("gpufarm", *JOB)
    before = site.listing("results")

    site.primary.stop(signal.SIGQUIT)
    site.shell.run("psql", "-p5433", "-c", "SELECT pg_promote()")
    standby.wait_until_passes("gpufarm", "jobs")
    assert site.listing("results") == before
    site.shell.run("gpufarm", *JOB)
    assert len(site.listing("results")) == 2 * len(before)


def test_the_coordinator_works_through_a_session_pooler(site):
    password = site.shell.run("cat", site.env["PGPASSFILE"]).stdout.strip().split(":")[-1]
    site.shell.run("tee", f"{DATA}/users", input=f'"gpufarm" "{password}"\n')
    site.shell.run("tee", f"{DATA}/pooler.ini", input=POOLER)
    pooler = site.start("pooler", "/usr/sbin/pgbouncer", f"{DATA}/pooler.ini")
    pooler.wait_until_passes("psql", "-p6432", "-c", "SELECT 1")
    site.start_farm("postgresql://127.0.0.1:6432/postgres")
    site.shell.run("gpufarm", *JOB)
    assert site.listing("results")
