"""What an agent does with a device that is in use, or that fails."""

import re

from support.programs import gpufarm, wait_until
from support.scripted_agent import OK, ScriptedAgent
from support.scripted_rig import gpu, sweep


def test_a_busy_gpu_is_left_to_its_tenant_and_its_work_to_another(new_farm, new_rig):
    rig = new_rig(gpu(), gpu())
    tenant = rig.trouble(0, "occupied")
    farm = new_farm(env=rig.env)
    farm.cli("submit", *sweep(1), "--wait")
    assert farm.wait_for_device("occupied")["device"] == "SCRIPTED-0"

    said = farm.cli("submit", *sweep(1), "--spread=each", "--patience=1s", "--wait", status=1)
    assert "is occupied (as scripted)" in said.stderr and "1 missing" in said.stderr
    assert {start["device"] for start in rig.starts()} == {"SCRIPTED-1"}
    tenant.unlink()
    farm.wait_for_device("idle", "SCRIPTED-0")
    farm.cli("retry", 2, "--failed", "--wait")


def test_a_local_run_takes_a_free_gpu_or_waits_a_while(new_rig):
    rig = new_rig(gpu(), gpu(["measure", "occupied"]))
    rig.trouble(0, "occupied")
    said = gpufarm("run", *sweep(2), env=rig.env).stderr
    assert "waiting up to 10m" in said and rig.sizes_asked() == [[1, 2], [2]]
    said = gpufarm("run", *sweep(2), "--device=*0", "--patience=1s", env=rig.env, status=1).stderr
    assert "2 missing" in said


def test_a_driver_fault_is_the_hosts(new_farm, new_rig):
    rig = new_rig(gpu())
    farm = new_farm(env=rig.env)
    fault = rig.trouble(0, "device")
    farm.cli("submit", *sweep(2))
    assert farm.wait_for_device("quarantined")["reason"] == "as scripted"
    [task] = farm.job(1)["tasks"]
    assert (task["state"], task["failures"], task["interruptions"]) == ("queued", 0, 1)
    assert "is quarantined (as scripted)" in task["waiting"]
    fault.unlink()
    assert farm.wait_for_job(1)["state"] == "done"


def test_a_device_that_keeps_failing_is_quarantined_and_probed(new_farm, new_rig):
    rig = new_rig(gpu(*[["crash"]] * 5), gpu())
    farm = new_farm(env=rig.env)
    farm.cli("submit", *sweep(1), "--spread=each", "--repeats=2")
    job = farm.wait_for_job(1)
    assert sorted(task["state"] for task in job["tasks"]) == ["done"] * 3 + ["failed"]
    log = farm.log("agent")
    assert "SCRIPTED-0 is quarantined: 5 runs in a row failed; the last: the runner died" in log
    assert log.index("is back in service") < log.rindex("finished") and "SCRIPTED-1 is" not in log


def test_a_quarantine_grows_only_when_another_benchmark_fails_too(new_farm, new_rig):
    farm = new_farm(env=new_rig(gpu(*[["crash"]] * 7)).env)
    farm.cli("submit", *sweep(1), "--repeats=2")
    farm.cli("submit", "bandwidth.dram")
    wait_until(lambda: "7 runs in a row" in farm.log("agent"), "the second job fails too")
    assert re.findall(r"looking again in (\d+) s", farm.log("agent")) == ["3", "3", "6"]


def test_a_refused_experiment_is_not_held_against_the_device(new_farm, new_rig):
    farm = new_farm(env=new_rig(gpu(*[["request"]] * 6)).env)
    assert farm.json("submit", *sweep(1), "--repeats=2", "--wait", status=1)["missing"] == 2
    assert "quarantined" not in farm.log("agent")


def test_a_task_that_hosts_keep_spoiling_ends_too(context, bare_farm):
    agent = ScriptedAgent(context, bare_farm, "SCRIPTED-0")
    bare_farm.cli("submit", *sweep(1))
    for _ in range(10):
        assert agent.report(agent.claim(), slice(0), end="FAULTED") == OK
    wait_until(lambda: bare_farm.job(1)["state"] == "failed", "it has failed")
