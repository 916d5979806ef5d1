"""Which task goes where and when, and how every job comes to an end."""

import pytest

from support.programs import gpufarm, gpufarm_json, has_ended, wait_until
from support.scripted_agent import OK, ScriptedAgent
from support.scripted_rig import HANG, gpu, sweep


@pytest.fixture
def farm(bare_farm):
    return bare_farm


@pytest.fixture
def fleet(context, farm):
    """Scripted agents gpu008 to gpu011, of which the last has another model."""
    agents = [ScriptedAgent(context, farm, f"D{n}", f"gpu{n:03}") for n in (8, 9, 10)]
    return [*agents, ScriptedAgent(context, farm, "D11", "GPU011", "Other", "sm_1")]


def waiting(farm, job):
    return [task["waiting"] for task in farm.job(job)["tasks"]]


def test_targets(farm, fleet):
    def chosen(*options):
        [plan] = farm.json("submit", *sweep(1), "--dry-run", *options)["experiments"]
        return sorted(int(device["device"][1:]) for device in plan["devices"])

    assert chosen("--host", "gpu[009-011]") == [9, 10, 11]
    assert chosen("--host", "gpu0[08,10],gpu?11") == [8, 10, 11]
    assert chosen("--host", "GPU[001-900]", "--arch", "sm_1") == [11]
    assert chosen("--model", "scripted*", "--device", "D8", "--device", "d11") == [8]
    said = farm.cli("submit", *sweep(1), "--host=gpu[8-11]", status=2).stderr
    assert "no known GPU" in said and "see `gpufarm devices`" in said
    assert "backwards" in farm.cli("submit", *sweep(1), "--host=gpu[9-8]", status=2).stderr
    assert len(farm.json("devices", "--host", "gpu[008-009]")) == 2

    farm.cli("submit", *sweep(1), "--host", "gpu[010-011]", "--spread", "any")
    assert [agent.work() for agent in fleet] == [[], [], [1], []]
    assert farm.job(1)["targets"] == {"host": ["gpu[010-011]"]}


def test_a_named_host_that_the_farm_does_not_know_is_pointed_out(farm, fleet):
    def said(*command):
        return farm.cli(*command).stderr

    each = "submit", *sweep(1), "--spread=each"
    assert said(*each, "--host=gpu[008-011],login*") == ""
    assert "no device there: gpu007, gpu012." in said(*each, "--host=gpu[007-012]")
    assert "gpu019 and 81 more." in said("drain", "gpu[008-100]", "--reason=r")
    assert "no device there: gpu9." in said("resume", "gpu008", "gpu9")


def test_higher_priority_goes_first_across_queues(farm, fleet):
    for spread, priority in ("each", 0), ("any", -1), ("per-model", 5), ("any", 0), ("each", 5):
        farm.cli("submit", *sweep(1), "--spread", spread, f"--priority={priority}")
    assert fleet[0].work() == [3, 5, 1, 4, 2]


def test_no_job_blocks_work_that_others_could_do(farm, fleet):
    farm.cli("submit", *sweep(1), "--spread=any", "--priority=9", "--host=gpu009")
    farm.cli("submit", "bandwidth.dram", "--spread=any", "--priority=9")
    farm.cli("submit", *sweep(1), "--spread=any")
    assert fleet[0].work() == [3]


def test_repeats_are_runs_of_their_own(farm, fleet, new_rig):
    spec = "repeats: 3\nexperiments: [{benchmark: latency.global, params: {footprint: 1KiB}}]"
    assert "3 times on 2 of" in farm.cli("submit", "-", "--dry-run", input=spec).stdout
    farm.cli("submit", "-", input=spec)
    assert [len(agent.work()) for agent in fleet] == [3, 0, 0, 3]
    assert (farm.count("runs"), len(farm.measured())) == (6, 6)
    local = gpufarm_json("run", "-", input=spec, env=new_rig(gpu()).env)
    assert len({row["run"] for row in local}) == 3


def test_a_job_says_why_each_task_waits(farm, fleet):
    farm.cli("submit", *sweep(1), "--spread=each")
    farm.cli("submit", *sweep(1), "--model=scripted*")
    fleet[0].ask(goodbye={})
    farm.cli("drain", "gpu009", "--reason", "loud fan")
    fleet[2].hello(version="other")
    assert sorted(waiting(farm, 1)) == [
        "its turn has not come on GPU011",
        "the device on gpu008 is offline",
        "the device on gpu009 is drained (loud fan)",
        "the device on gpu010 is without version 2 of latency.global",
    ]
    assert waiting(farm, 2)[0].count("the device on") == 3
    assert "drained (loud fan)" in farm.cli("job", 1, status=1).stdout
    farm.cli("drain", "--model", "scripted*", "--reason", "all of them")
    assert waiting(farm, 2) == [
        "the device on gpu008 is drained (all of them), and likewise 2 more"
    ]


def test_a_task_that_nobody_can_take_is_given_up_but_not_one_in_line(farm, fleet):
    fleet[0].ask(goodbye={})
    farm.cli("submit", *sweep(1), "--spread=each", "--host=gpu00[8-9]", "--patience=1s")
    wait_until(lambda: farm.count("farm.tasks WHERE state = 'failed'"), "one is given up")
    assert fleet[1].work() == [1]
    job = farm.json("job", 1, status=1)
    assert (job["state"], job["measured"], job["missing"]) == ("failed", 1, 1)
    assert job["tasks"][0]["error"] == "gave up: the device on gpu008 is offline"

    said = farm.cli("submit", *sweep(1), "--host=gpu008", "--patience=1s", "--wait", status=1)
    assert "gave up: the device on gpu008 is offline" in said.stderr
    assert farm.cli("forget", "gpu[008-009]").stdout == "Forgot 1 device.\n"
    assert farm.json("submit", *sweep(1), "--spread=each")["task_count"] == 3
    fleet[0].hello()
    assert len(farm.json("devices")) == 4


def test_results_that_come_late_complete_a_job_after_all(farm, fleet):
    farm.cli("submit", *sweep(2), "--spread=any", "--deadline=1h")
    assignment = fleet[0].claim()
    assert 0 < assignment.deadline_ms <= 3_600_000
    farm.sql("UPDATE farm.jobs SET opened_at = now() - interval '1h', review_at = now()")
    assert farm.wait_for_job(1)["tasks"][0]["error"] == "the job passed its deadline"
    assert fleet[0].poll(assignment.attempt).stop == [assignment.attempt]
    assert fleet[0].report(assignment, end="FINISHED") == OK
    assert farm.job(1)["state"] == "done"
    wait_until(lambda: farm.count("farm.jobs WHERE review_at IS NULL"), "the job is found over")
    assert [(job["state"], job["measured"]) for job in farm.json("jobs")] == [("done", 2)]


def test_the_listing_of_an_ended_job_follows_late_results_and_a_retry(farm, fleet):
    def listed():
        return [(job["state"], job["measured"]) for job in farm.json("jobs")]

    farm.cli("submit", *sweep(2), "--spread=any")
    assignment = fleet[0].claim()
    farm.cli("cancel", 1)
    farm.sql("UPDATE farm.jobs SET review_at = now()")
    wait_until(lambda: farm.count("farm.jobs WHERE review_at IS NULL"), "the job is found over")
    assert listed() == [("cancelled", 0)]
    assert fleet[0].report(assignment, end="RETURNED") == OK
    assert listed() == [("cancelled", 2)]
    farm.cli("retry", 1, "--failed")
    assert listed() == [("running", 2)]


def test_a_deadline_ends_tasks_that_never_started(farm, fleet):
    said = farm.cli("submit", *sweep(1), "--deadline=1s", "--wait", status=1).stderr
    assert "passed its deadline" in said and "2 missing" in said
    assert fleet[0].work() == []


@pytest.mark.parametrize("limit", ["deadline", "timeout"])
def test_an_agent_stops_a_task_at_its_limit_with_the_farm_away(new_farm, new_rig, limit):
    rig = new_rig(gpu([HANG], [], [HANG]))
    farm = new_farm(env=rig.env)
    farm.cli("submit", *sweep(2), f"--{limit}=3s")
    [start] = rig.wait_for_starts(1)
    farm.kill("coordinator")
    wait_until(lambda: has_ended(start["pid"]), "the runner is stopped")
    farm.up()
    [task] = farm.wait_for_job(1)["tasks"]
    assert task["state"] == "failed" and limit in task["error"]
    farm.cli("submit", *sweep(1), "--wait")
    assert rig.sizes_asked() == [[1, 2], [1]]
    assert limit in gpufarm("run", *sweep(1), f"--{limit}=1s", env=rig.env, status=1).stderr


def test_cancel_stops_a_running_task_and_retry_finishes_it(new_farm, new_rig):
    rig = new_rig(gpu(["measure", HANG]))
    farm = new_farm(env=rig.env)
    waiter = farm.start("gpufarm", "submit", *sweep(3), "--repeats=2", "--wait")
    wait_until(farm.measured, "a point is stored")
    assert farm.cli("cancel", 1).stdout == "Cancelled 2 tasks of job 1.\n"
    assert waiter.exit_status() == 1 and "was cancelled" in waiter.log
    wait_until(lambda: has_ended(rig.starts()[0]["pid"]), "the runner is stopped")
    assert "had ended already" in farm.cli("cancel", 1).stdout
    job = farm.json("job", 1, status=1)
    assert (job["state"], job["measured"], job["missing"]) == ("cancelled", 1, 5)

    assert farm.json("retry", 1, "--failed", "--wait")["measured"] == 6
    assert sorted(rig.sizes_asked()[1:]) == [[1, 2, 3], [2, 3]]
    assert "there is no job 9" in farm.cli("cancel", 9, status=2).stderr


def test_a_retry_waits_for_the_cancelled_attempt_to_end(farm, fleet):
    farm.cli("submit", *sweep(2), "--spread=any")
    first = fleet[0].claim()
    farm.cli("cancel", 1)
    farm.cli("retry", 1, "--failed")
    assert fleet[1].work() == []
    fleet[0].report(first, slice(1), end="RETURNED")
    assert len(fleet[0].claim().experiment.points) == 1


def test_retry_measures_failed_points_anew_or_the_whole_job(new_farm, new_rig):
    rig = new_rig(gpu(["measure", "failed", "unsupported"]))
    farm = new_farm(env=rig.env)
    farm.cli("submit", *sweep(3), "--name=first", "--wait", status=1)
    job = farm.json("retry", 1, "--failed", "--wait")
    assert (job["measured"], job["unsupported"], len(job["unmeasured"])) == (2, 1, 1)
    assert farm.count("unmeasured WHERE status = 'failed'") == 1
    assert "has no failed or cancelled task" in farm.cli("retry", 1, "--failed").stdout
    again = farm.json("retry", 1, "--wait")
    assert (again["id"], again["name"]) == (2, "first")
    assert rig.sizes_asked() == [[1, 2, 3], [2], [1, 2, 3]]


def test_a_drained_device_finishes_its_task_and_takes_no_other(farm, fleet):
    farm.cli("submit", *sweep(1), "--host=gpu008", "--repeats=2")
    running = fleet[0].claim()
    assert farm.cli("drain", "gpu008", "--reason=new driver").stdout == "Drained 1 device.\n"
    assert fleet[0].poll(running.attempt).stop == []
    fleet[0].report(running, end="FINISHED")
    fleet[0].hello()
    assert fleet[0].work() == []
    assert farm.wait_for_device("drained")["reason"] == "new driver"
    farm.cli("resume", "--device=D8")
    assert fleet[0].work() == [1]

    assert "a reason is needed" in farm.cli("drain", "gpu008", status=2).stderr
    assert "say which" in farm.cli("drain", "--reason=all?", status=2).stderr
    assert "no known device" in farm.cli("resume", "gpu8", status=2).stderr


def test_expect_fails_a_job_that_too_few_devices_answered(farm, fleet, new_rig):
    farm.cli("submit", *sweep(1), "--spread=each", "--expect=4")
    assert "It will fail" in farm.cli("submit", *sweep(1), "--spread=each", "--expect=5").stderr
    assert [agent.work() for agent in fleet] == [[1, 2]] * 4
    farm.cli("job", 1)
    assert "4 of 5 expected devices answered" in farm.cli("job", 2, status=1).stderr
    local = "run", *sweep(1), "--spread=each"
    rig = new_rig(gpu(), gpu())
    gpufarm(*local, "--expect=2", env=rig.env)
    assert "2 of 3 expected" in gpufarm(*local, "--expect=3", env=rig.env, status=1).stderr


def test_hosts_do_not_make_up_for_missing_gpus(farm, fleet):
    spec = """
    expect: 2
    targets: {spread: each, host: "gpu008,plain*"}
    experiments:
      - {benchmark: latency.global, params: {footprint: 1KiB}}
      - {benchmark: host.latency, params: {footprint: 1KiB}}
    """
    farm.start_agent("plain1"), farm.start_agent("plain2")
    farm.wait_for_devices(6)
    farm.cli("submit", "-", input=spec)
    fleet[0].work()
    job = farm.wait_for_job(1)
    assert (job["state"], job["answered"], job["missing"]) == ("failed", 1, 0)


def test_a_job_of_too_many_tasks_is_refused(farm, fleet):
    farm.sql(
        "INSERT INTO farm.devices (uuid, kind, model, properties, agent_id) "
        "SELECT n, 'gpu', 'm', '{}', 1 FROM generate_series(1, 1000) n"
    )
    said = farm.cli("submit", *sweep(1), "--spread=each", "--repeats=1000", status=2).stderr
    assert "1004000 tasks; the limit is 1000000" in said


def test_a_plan_says_which_obstacles_outlast_any_wait(farm, fleet):
    fleet[0].hello(version="another")
    farm.cli("drain", "gpu009", "--reason=test")
    fleet[2].hello(version="another")
    fleet[2].ask(goodbye={})
    _, plan = farm.http("POST", "/api/v1/jobs?source=latency.global&spread=each&dry_run=true")
    devices = sorted(plan["experiments"][0]["devices"], key=lambda one: one["host"].lower())
    assert devices[0]["obstacle"].startswith("without version")
    assert [device["obstacle"] for device in devices[1:]] == ["drained", "offline", None]
    assert [device["obstacle_lasts"] for device in devices] == [True, False, False, False]
