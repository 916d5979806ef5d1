"""Whatever is killed, each finished point is stored once and not measured again."""

import pytest

from support.programs import free_ports, has_ended, wait_until
from support.scripted_rig import HANG, gpu, sizes_in_kib, sweep


def spooled(farm):
    return list((farm.dir / "agent" / "spool").glob("*.report"))


def stored_sizes(farm):
    return sorted(sizes_in_kib(farm.measured()))


def start_job(new_farm, rig):
    farm = new_farm(env=rig.env)
    farm.cli("submit", *sweep(3))
    rig.wait_for_starts(1)
    return farm


@pytest.mark.parametrize("victim", ["coordinator", "postgres"])
def test_results_wait_on_disk_while_the_farm_is_away(new_farm, new_rig, victim):
    rig = new_rig(gpu(["wait go"]))
    farm = start_job(new_farm, rig)
    waiter = farm.start("gpufarm", "submit", *sweep(1), "--wait")
    waiter.wait_for_log("Submitted job 2")
    farm.kill(victim)
    waiter.wait_for_log("Still waiting")
    rig.open_gate("go")
    wait_until(lambda: spooled(farm), "results are spooled")
    farm.up()
    assert farm.wait_for_job(1)["state"] == "done"
    assert waiter.exit_status() == 0
    assert stored_sizes(farm) == [1, 1, 2, 3]
    assert rig.sizes_asked() == [[1, 2, 3], [1]]
    wait_until(lambda: not spooled(farm), "the spool is empty")


def test_the_spool_outlives_the_agent(new_farm, new_rig):
    rig = new_rig(gpu(["wait go", HANG]))
    farm = start_job(new_farm, rig)
    farm.kill("coordinator")
    rig.open_gate("go")
    wait_until(lambda: spooled(farm), "the first result is spooled")
    farm.kill("agent")
    wait_until(lambda: has_ended(rig.starts()[0]["pid"]), "its runner dies with it")
    farm.up(env=rig.env)
    assert farm.wait_for_job(1)["state"] == "done"
    assert stored_sizes(farm) == [1, 2, 3]
    assert rig.sizes_asked() == [[1, 2, 3], [2, 3]]


def test_a_damaged_spool_file_holds_nothing_up(new_farm, new_rig):
    rig = new_rig(gpu())
    farm = new_farm("--no-agent")
    spool = farm.dir / "agent" / "spool"
    spool.mkdir(parents=True)
    unknown_attempt = b"\x08\x63"
    (spool / f"{1:020}-7.report").write_bytes(b"\xff\xff")
    (spool / f"{2:020}-99.report").write_bytes(unknown_attempt)
    (spool / f"{3:020}-7.report.HALF").write_bytes(b"\x08")
    farm.up(env=rig.env)
    farm.cli("submit", *sweep(1), "--wait")
    assert len(list((farm.dir / "agent" / "rejected").iterdir())) == 2
    assert not list(spool.glob("*HALF"))


def test_sigterm_hands_the_task_back_without_blame(new_farm, new_rig):
    rig = new_rig(gpu(["measure", HANG]))
    farm = new_farm("--no-agent")
    agent = farm.start_agent("rig", env=rig.env)
    farm.wait_for_devices(1)
    farm.cli("submit", *sweep(3))
    wait_until(lambda: stored_sizes(farm), "the first point is stored")
    assert agent.stop() == 0
    assert has_ended(rig.starts()[0]["pid"])
    [task] = farm.job(1)["tasks"]
    assert (task["state"], task["failures"]) == ("queued", 0)
    assert farm.json("devices")[0]["state"] == "offline"
    farm.start_agent("rig", env=rig.env)
    assert farm.wait_for_job(1)["state"] == "done"
    assert rig.sizes_asked() == [[1, 2, 3], [2, 3]]


def test_an_agent_stops_work_that_the_farm_has_given_up(new_farm, new_rig):
    rig = new_rig(gpu([HANG]))
    farm = start_job(new_farm, rig)
    farm.sql("SELECT farm.end_attempt(id, 'lost', 'in a test') FROM farm.attempts")
    assert farm.wait_for_job(1)["state"] == "done"
    assert has_ended(rig.starts()[0]["pid"])


def test_two_coordinators_serve_one_farm(bare_farm, new_rig):
    api_port, agents_port = free_ports(2)
    second = bare_farm.start_coordinator(api_port, agents_port)
    agent = bare_farm.start_agent("rig", port=agents_port, env=new_rig(gpu()).env)
    bare_farm.wait_for_devices(1)
    assert bare_farm.json("submit", *sweep(2), "--wait")["measured"] == 2
    assert agent.stop() == second.stop() == 0


def test_a_revoked_agent_says_so_and_exits(bare_farm):
    agent = bare_farm.start_agent("gone")
    bare_farm.wait_for_devices(1)
    bare_farm.sql("UPDATE farm.agents SET revoked_at = now(); NOTIFY gpufarm_work")
    assert agent.exit_status() == 1
    assert "revoked" in agent.log
    again = bare_farm.start_agent("gone")
    assert again.exit_status() == 1
    assert "refuses this agent's key" in again.log


def test_two_agents_cannot_share_a_state_folder(bare_farm):
    bare_farm.start_agent("twin").wait_for_log("joined")
    second = bare_farm.start_agent("twin")
    assert second.exit_status() == 1
    assert "another agent is using" in second.log
