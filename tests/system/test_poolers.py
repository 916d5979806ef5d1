"""A database behind a pooler, or with a managed server's settings."""

import signal
from contextlib import ExitStack, closing

import psycopg2
import pytest

from support.pooler import Pooler
from support.programs import free_ports, wait_until
from support.result_files import file_of, result, run
from support.scripted_rig import gpu, sweep

REFUSAL = "use session pooling"


def take_over(farm, url):
    """Puts a coordinator with this URL in the place of the farm's own."""
    farm.kill("coordinator", signal.SIGTERM)
    ports = farm.port("api"), farm.port("agents")
    return farm.start_coordinator(*ports, env={"GPUFARM_DATABASE_URL": url})


def open_server_sessions(pooler, count):
    with ExitStack() as clients:
        for _ in range(count):
            clients.enter_context(closing(psycopg2.connect(pooler.url))).cursor().execute("SELECT")


def test_session_pooling_works_with_nineteen_connections(bare_farm, open_folder, new_rig):
    farm = bare_farm
    pooler = Pooler(farm, open_folder, pool_mode="session", default_pool_size=21)
    coordinator = take_over(farm, pooler.url)
    coordinator.wait_for_log("API on")
    farm.start_agent("rig", env=new_rig(gpu()).env)
    farm.wait_for_devices(1)
    with farm.stalled("INSERT ON farm.contents"):
        with closing(farm.send("POST", "/api/v1/import", file_of(run("left"), result()))):
            wait_until(farm.blocked, "an import is under way")
        wait_until(lambda: not farm.blocked(), "it has ended with its client")
    for _ in range(3):
        assert farm.json("submit", *sweep(2), "--wait")["measured"] == 2
    assert farm.count("measurements WHERE device = 'left'") == 0
    assert coordinator.stop() == 0


@pytest.mark.parametrize(
    "settings, warm_sessions",
    [
        ({}, 0),
        ({}, 3),
        ({"default_pool_size": 1}, 0),
        ({"server_round_robin": 1}, 2),
        ({"server_round_robin": 1}, 3),
        ({"server_reset_query_always": 1}, 0),
    ],
)
def test_transaction_pooling_is_refused_before_anything_is_written(
    bare_farm, open_folder, settings, warm_sessions
):
    bare_farm.sql("CREATE DATABASE fresh")
    pooler = Pooler(bare_farm, open_folder, pool_mode="transaction", **settings)
    pooler.url = pooler.url.replace("/postgres?", "/fresh?")
    if warm_sessions:
        open_server_sessions(pooler, warm_sessions)
    env = {"GPUFARM_DATABASE_URL": pooler.url}
    coordinator = bare_farm.start_coordinator(*free_ports(2), env=env)
    assert coordinator.exit_status() == 1
    assert REFUSAL in coordinator.log and "migration" not in coordinator.log


def test_a_pooler_that_turns_to_transactions_stops_the_coordinator(bare_farm, open_folder, new_rig):
    farm, rig = bare_farm, new_rig(gpu(["wait go"]))
    pooler = Pooler(farm, open_folder, pool_mode="session")
    coordinator = take_over(farm, pooler.url)
    coordinator.wait_for_log("API on")
    farm.start_agent("rig", env=rig.env)
    farm.wait_for_devices(1)
    farm.cli("submit", *sweep(3))
    rig.wait_for_starts(1)
    pooler.reload(pool_mode="transaction")
    rig.open_gate("go")
    assert coordinator.exit_status() == 1
    assert REFUSAL in coordinator.log
    farm.up("--no-agent")
    assert farm.wait_for_job(1)["state"] == "done"
    assert len(farm.measured()) == 3 and len(rig.starts()) == 1


def test_a_managed_servers_defaults_do_not_reach_the_coordinator(bare_farm):
    farm = bare_farm
    farm.sql("CREATE ROLE managed LOGIN PASSWORD 'managed'")
    farm.sql("CREATE DATABASE managed OWNER managed")
    farm.sql(
        "ALTER ROLE managed SET statement_timeout = '3s';"
        "ALTER ROLE managed SET idle_session_timeout = '3s';"
        "ALTER ROLE managed SET default_transaction_isolation = 'repeatable read'"
    )
    place = farm.env["GPUFARM_DATABASE_URL"].split("@")[1].replace("/postgres?", "/managed?")
    url = f"postgresql://managed:managed@{place}"
    long_waits = (
        "pg_stat_activity WHERE wait_event_type = 'Lock' AND query_start < now() - interval '4s'"
    )
    with closing(psycopg2.connect(url)) as holder:
        holder.cursor().execute("SELECT pg_advisory_xact_lock(hashtext('gpufarm migrations'))")
        env = {"GPUFARM_DATABASE_URL": url}
        coordinators = [farm.start_coordinator(*free_ports(2), env=env) for _ in range(2)]
        wait_until(
            lambda: farm.count(long_waits) == 2 or coordinators[0].poll() is not None,
            "both have waited for longer than the timeout",
        )
    for coordinator in coordinators:
        coordinator.wait_for_log("API on")
        assert "warning" not in coordinator.log
