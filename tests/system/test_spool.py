"""The spool under pressure: no room, and reports that do not get through."""

import os
import shutil

import pytest

from support.programs import has_ended, run, wait_until
from support.scripted_rig import HANG, gpu, sizes_in_kib, sweep


@pytest.fixture
def farm(bare_farm):
    return bare_farm


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def test_at_its_limit_the_spool_stops_the_work_and_loses_nothing(farm, new_rig):
    rig = new_rig(gpu(["wait go", *["bulky"] * 8, HANG]))
    agent = farm.start_agent("rig", "--spool-limit=64KiB", env=rig.env)
    farm.wait_for_devices(1)
    farm.cli("submit", *sweep(10))
    [start] = rig.wait_for_starts(1)
    farm.kill("coordinator")
    rig.open_gate("go")
    agent.wait_for_log("no room for more results")
    assert has_ended(start["pid"]) and bytes_in(farm.dir / "agent-rig/spool") <= 64 << 10
    farm.up("--no-agent")
    [task] = farm.wait_for_job(1)["tasks"]
    assert (task["state"], task["failures"]) == ("done", 0)
    assert sorted(sizes_in_kib(farm.measured())) == list(range(1, 11))


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk takes root")
def test_on_a_full_disk_results_go_from_memory(farm, new_rig):
    rig, disk = new_rig(gpu(["wait go"])), farm.dir / "small"
    disk.mkdir()
    # In a mount namespace of its own, so that nothing is left to unmount.
    mount = f'mount -t tmpfs -o size=64k none {disk} && exec "$@"'
    wrapper = shutil.which("unshare"), "--mount", "sh", "-c", mount, "sh"
    agent = farm.start_agent("rig", f"--state-dir={disk}", wrapper=wrapper, env=rig.env)
    farm.wait_for_devices(1)
    run("dd", "if=/dev/zero", f"of=/proc/{agent.pid}/root{disk}/filler", status=1)
    farm.cli("submit", *sweep(3))
    rig.wait_for_starts(1)
    farm.kill("coordinator")
    rig.open_gate("go")
    agent.wait_for_log("No space left on device; results wait in memory")
    farm.up("--no-agent")
    assert farm.wait_for_job(1)["state"] == "done"
    farm.cli("submit", *sweep(1), "--wait")
    assert rig.sizes_asked() == [[1, 2, 3], [1]] and agent.stop() == 0


def test_a_report_that_trips_the_coordinator_up_lets_the_others_pass(farm, new_rig):
    farm.trip("INSERT ON farm.runs", "NEW.attempt_id = 1")
    rig = new_rig(gpu())
    agent = farm.start_agent("rig", env=rig.env)
    farm.wait_for_devices(1)
    farm.cli("submit", *sweep(1), "--wait")
    assert "does not get through" in agent.log
    assert list((farm.dir / "agent-rig/spool").iterdir())

    farm.sql("DROP TRIGGER trip ON farm.runs")
    agent.stop()
    farm.start_agent("rig", env=rig.env)
    wait_until(lambda: not list((farm.dir / "agent-rig/spool").iterdir()), "it is delivered")
    assert len(farm.measured()) == 1


def test_refused_results_are_kept_within_the_limit_and_the_job_learns_why(farm, new_rig):
    rig = new_rig(gpu(*[["misdated"]] * 6))
    farm.start_agent("rig", "--spool-limit=16KiB", env=rig.env)
    farm.wait_for_devices(1)
    job = farm.json("submit", *sweep(1), "--repeats=2", "--wait", status=1)
    assert [task["failures"] for task in job["tasks"]] == [3, 3]
    assert all("its results were" in task["error"] for task in job["tasks"])
    assert len(list((farm.dir / "agent-rig/rejected").iterdir())) == 4


def test_an_import_that_clashes_with_derived_figures_costs_no_result(new_farm, new_rig):
    job = "submit", "async.issue", "--param=issuer=thread,block", "--param=alignment=4", "--wait"
    env = new_rig(gpu()).env
    first, second = new_farm(env=env), new_farm(env=env)
    first.cli(*job)
    [derived] = first.json("results", "--benchmark=report.*")
    second.cli(
        "import",
        "-",
        input="time,device,model,benchmark,version,params,metric,unit,value\n"
        "{time},D,M,{benchmark},{version},alignment=4B,{metric},furlongs,1\n".format(**derived),
    )
    assert second.json(*job)["measured"] == 4
    assert "gets no derived figures" in second.log("coordinator")
