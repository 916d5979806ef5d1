"""What an agent needs under a scheduler: limits, a shared folder, and a signal to all."""

import os
import signal

import pytest

from support.programs import free_ports, wait_until
from support.scripted_rig import HANG, gpu, sizes_in_kib, sweep


@pytest.fixture
def farm(bare_farm):
    return bare_farm


def start_sharing(farm, host, env=None):
    return farm.start_agent(host, f"--state-dir={farm.dir}/home", "--share-state-dir", env=env)


def folders(farm):
    home = farm.dir / "home"
    return sorted(str(path.parent.relative_to(home)) for path in home.rglob("identity"))


def wait_for_agents(farm, count):
    online = "farm.agents WHERE online_until > now()"
    wait_until(lambda: farm.count(online) == count, f"{count} agents are online")


def test_the_idle_limit_waits_for_a_task_and_the_time_limit_does_not(farm, new_rig):
    patient, hasty = new_rig(gpu(["wait go"])), new_rig(gpu([HANG]), prefix="HASTY")
    first = farm.start_agent("patient", env=patient.env)
    farm.wait_for_devices(1)
    first.stop()
    farm.cli("submit", *sweep(1), "--host=patient")
    agent = farm.start_agent("patient", "--idle-limit=3s", env=patient.env)
    patient.wait_for_starts(1)

    # It starts later and has the longer limit, so by its end the other's has passed.
    clock = farm.start_agent("hasty", "--time-limit=6s", env=hasty.env)
    farm.wait_for_devices(2)
    farm.cli("submit", *sweep(1), "--host=hasty")
    assert clock.exit_status() == 0 and "the time limit is reached" in clock.log
    [task] = farm.job(2)["tasks"]
    assert (task["state"], task["failures"]) == ("queued", 0) and hasty.starts()

    assert agent.poll() is None
    patient.open_gate("go")
    assert agent.exit_status() == 0 and "the idle limit is reached" in agent.log
    assert farm.job(1)["state"] == "done"
    assert {device["state"] for device in farm.json("devices")} == {"offline"}


def test_an_agent_that_never_reached_the_farm_fails_at_its_limit(farm):
    agent = farm.start_agent("lost", "--idle-limit=1s", port=free_ports(1)[0])
    assert agent.exit_status() == 1 and "no coordinator has served this agent" in agent.log


def test_agents_that_share_a_folder_do_not_collide_and_keep_their_identities(farm):
    for _ in range(2):
        agents = [start_sharing(farm, host) for host in ("a", "a", "a", "b")]
        wait_for_agents(farm, 4)
        assert [agent.stop() for agent in agents] == [0] * 4
        assert folders(farm) == ["a/0", "a/1", "a/2", "b/0"] and farm.count("farm.agents") == 4


def test_a_returning_host_takes_the_folder_that_has_results_waiting(farm, new_rig):
    rig = new_rig(gpu(["wait go"]))
    first = start_sharing(farm, "node")
    farm.wait_for_devices(1)
    second = start_sharing(farm, "node", rig.env)
    farm.wait_for_devices(2)
    farm.cli("submit", *sweep(2))
    rig.wait_for_starts(1)
    first.stop()
    farm.kill("coordinator")
    rig.open_gate("go")
    second.wait_for_log("attempt 1: finished")
    second.stop()

    farm.up("--no-agent")
    start_sharing(farm, "node").wait_for_log("home/node/1")
    assert farm.wait_for_job(1)["state"] == "done"
    assert sorted(sizes_in_kib(farm.measured())) == [1, 2]


def test_a_sigterm_that_reaches_the_runner_first_is_no_failure(farm, new_rig):
    rig = new_rig(gpu(["wait go"]))
    farm.start_agent("rig", env=rig.env)
    farm.wait_for_devices(1)
    farm.cli("submit", *sweep(1))
    os.kill(rig.wait_for_starts(1)[0]["pid"], signal.SIGTERM)
    rig.open_gate("go")
    [task] = farm.wait_for_job(1)["tasks"]
    assert (task["state"], task["failures"]) == ("done", 0)
