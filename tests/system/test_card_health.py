"""Runners that stay, readings and loads: the real CUDA runner on a stand-in driver."""

import json
import re
from pathlib import Path

import pytest
from proto import runner_pb2

from support.programs import BIN, ask, wait_until
from support.stand_in_gpus import Outcome, link_job

pytestmark = pytest.mark.cuda
ECC_ERROR, ILLEGAL_ADDRESS = 214, 700


@pytest.fixture
def gpus(new_gpus):
    return new_gpus(1)


def patterns(seconds=1):
    return "memory.patterns", "--param=pattern=random", f"--param=seconds={seconds}"


def runners_on(gpus):
    def is_one(process):
        try:
            ours = str(gpus.folder).encode() in (process / "environ").read_bytes()
            return ours and b"runner-cuda" in (process / "cmdline").read_bytes()
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if is_one(process)]


def statuses(outcome):
    return [result["status"] for result in outcome.results]


def test_one_runner_serves_consecutive_tasks_and_has_left_with_the_command(gpus):
    outcome = Outcome(gpus, "--repeats=3", points=2)
    assert (len(outcome.runs), len(outcome.results), len(gpus.contexts())) == (3, 6, 1)
    assert runners_on(gpus) == []


def test_the_runner_that_finds_a_single_card_also_measures_it(gpus):
    runner = gpus.folder / "gpufarm-runner-cuda"
    runner.write_text(f'#!/bin/sh\necho >>"$0.starts"\nexec {BIN}/gpufarm-runner-cuda\n')
    runner.chmod(0o755)
    assert statuses(Outcome(gpus, env={"GPUFARM_RUNNER_DIR": str(gpus.folder)})) == ["measured"]
    assert runner.with_suffix(".starts").read_text() == "\n"


def test_an_agent_keeps_a_runner_for_one_job_and_not_while_idle(gpus, new_farm):
    farm = new_farm(env=gpus.env)
    farm.cli("drain", "--device=*", "--reason=until both wait")
    for _ in range(2):
        farm.cli("submit", *link_job(1), "--repeats=5")
    farm.cli("resume", "--device=*")
    assert [farm.wait_for_job(job)["state"] for job in (1, 2)] == ["done"] * 2
    assert len({row["run"] for row in farm.json("results")}) == 10
    # More than two only where a busy machine kept a runner waiting for a second.
    assert 2 <= len(gpus.contexts()) < 10
    wait_until(lambda: not runners_on(gpus), "the runner leaves")


def test_a_fault_costs_one_task_and_the_next_gets_a_new_runner(gpus):
    gpus.set(gpus.cards[0], fault=ILLEGAL_ADDRESS, fault_in_point=2, xid=31)
    outcome = Outcome(gpus, "--repeats=3", status=1)
    assert statuses(outcome) == ["measured", "failed", "measured"] and len(gpus.contexts()) == 2
    assert [run["readings"]["end"]["xids"] for run in outcome.runs] == ["none", "31", "none"]


def test_a_runner_is_replaced_after_a_failure_that_left_it_working(gpus):
    gpus.set(gpus.cards[0], memory_clock_khz=1, bus_bits=128)
    assert statuses(Outcome(gpus, "--repeats=2", status=1)) == ["failed"] * 2
    assert len(gpus.contexts()) == 2


def test_a_runner_that_an_earlier_task_has_spoilt_costs_none(gpus):
    gpus.set(gpus.cards[0], spoilt_by_a_point=1)
    assert statuses(Outcome(gpus, "--repeats=2")) == ["measured"] * 2
    assert len(gpus.contexts()) == 2


def test_a_run_has_the_readings_that_the_card_gives_and_no_others(gpus):
    assert "readings" not in Outcome(gpus).runs[0]
    gpus.set(gpus.cards[0], serial="0123", field_3=0, field_94=7, field_74=5000, rising="field_94")
    gpus.set(gpus.cards[0], nvlinks=18, nvlinks_down=1, field_163=2, field_230=1, xid=0)
    start = {
        "serial": "0123",
        "ecc_corrected": 0,
        "pcie_replays": 7,
        "power_capped_us": 5,
        "nvlinks_active": 17,
        "nvlink_crc_errors": 36,
        "recovery_action": "reset",
    }
    end = {**start, "pcie_replays": 9, "xids": "none"}
    assert Outcome(gpus, points=2).runs[0]["readings"] == {"start": start, "end": end}


def test_a_setting_in_the_place_of_a_timer_is_not_taken_for_it(gpus):
    gpus.set(
        gpus.cards[0], field_270=1000, field_252=9000, field_253=1, narrow="field_270 field_253"
    )
    assert Outcome(gpus).runs[0]["readings"]["start"] == {"hardware_thermal_us": 9}


def test_a_card_that_dies_in_its_first_point_leaves_a_failure_and_its_readings(gpus, bare_farm):
    gpus.set(gpus.cards[0], fault=ECC_ERROR, fault_in_point=1, xid=48, field_4=0, rising="field_4")
    last_readings = {"xids": "48", "ecc_uncorrected": 1}
    outcome = Outcome(gpus, "--tag=by=me", points=2, status=1)
    assert statuses(outcome) == ["failed"] and "2 missing" in outcome.said
    bare_farm.cli("import", gpus.folder / "results.jsonl")

    agent = bare_farm.start_agent("rig", env=gpus.env)
    bare_farm.wait_for_devices(2)
    bare_farm.cli("submit", *link_job(2), "--tag=by=me")
    wait_until(lambda: bare_farm.count("runs WHERE job = 1"), "the run is stored")
    agent.stop()
    rows = bare_farm.sql("SELECT * FROM runs LEFT JOIN unmeasured USING (run)")
    assert {row["job"] for row in rows} == {None, 1}
    for row in rows:
        assert (row["readings"]["end"], row["tags"]) == (last_readings, {"by": "me"})
        assert (row["status"], row["params"]["size"]) == ("failed", 4096)
        assert str(ECC_ERROR) in row["reason"]
    assert bare_farm.job(1)["missing"] == 2


def test_the_readings_of_both_ends_reach_the_farm(gpus, new_farm):
    gpus.set(gpus.cards[0], field_94=7, rising="field_94")
    farm = new_farm(env=gpus.env)
    farm.cli("submit", *link_job(2), "--wait")
    lines = map(json.loads, farm.cli("export").stdout.splitlines())
    assert [line["run"]["readings"] for line in lines if "run" in line] == [
        {"start": {"pcie_replays": 7}, "end": {"pcie_replays": 9}}
    ]


@pytest.mark.parametrize("idle_readings, under_load", [(0, 5), (1, 5), (0, 3)])
def test_the_link_is_recorded_under_load_beside_its_maximum(gpus, idle_readings, under_load):
    gpus.set(gpus.cards[0], pcie_max=5, pcie=under_load, pcie_idle_readings=idle_readings)
    properties = Outcome(gpus).devices[0]["properties"]
    assert (properties["pcie_generation"], properties["pcie_max_generation"]) == (under_load, 5)


def test_a_load_outlasts_the_point_timeout_and_may_meet_the_power_cap(gpus, new_farm):
    """Without heartbeats no try could finish. On a busy machine it need not be the first."""
    gpus.set(gpus.cards[0], throttling=0x4)
    farm = new_farm("--no-agent")
    farm.start_agent("rig", "--point-timeout=3", env=gpus.env)
    farm.wait_for_devices(2)
    farm.cli("submit", *patterns(seconds=3), "--wait")
    rows = {row["metric"]: row for row in farm.json("results")}
    assert set(rows) == {"bandwidth", "tested", "sm_clock", "temperature"}
    assert rows["tested"]["value"] == pytest.approx(99 << 20)
    assert "throttled" not in rows["bandwidth"]["flags"]


def test_the_heartbeat_goes_on_while_a_card_recovers_from_a_load(gpus):
    """The load fails at once, and the card stays throttled for all of the runner's wait."""
    gpus.set(gpus.cards[0], throttling=0x4, wrong_bit=1)
    params = [dict(name="pattern", text="random")]
    params += [dict(name=name, integer=99) for name in ("percent", "seconds")]
    experiment = dict(benchmark="memory.patterns", version="1", points=[dict(params=params)])
    request = runner_pb2.RunnerRequest(
        protocol=2, host="h", device=gpus.cards[0], experiment=experiment
    )
    frames, events = ask("gpufarm-runner-cuda", request, env=gpus.env), []
    while frames:
        end = 4 + int.from_bytes(frames[:4], "little")
        events.append(runner_pb2.RunnerEvent.FromString(frames[4:end]).WhichOneof("event"))
        frames = frames[end:]
    assert re.fullmatch("run (heartbeat )+result end", " ".join(events))


def test_a_wrong_bit_is_named(gpus):
    gpus.set(gpus.cards[0], wrong_bit=8 * 1000 + 5)
    said = Outcome(gpus, job=patterns(), status=1).results[0]["reason"]
    assert re.search(rf"bit 5 at address 0x\w+, which is byte 1000 of {99 << 20}, in pass 0", said)


def test_a_load_gives_way_to_a_tenant(gpus):
    gpus.set(gpus.cards[0], tenants=1, tenants_in_point=1)
    [result] = Outcome(gpus, job=patterns(seconds=3600), status=1).results
    assert "gave way to another process" in result["reason"]


def test_no_memory_is_taken_from_a_tenant_or_from_the_host(gpus):
    gpus.set(gpus.cards[0], tenants=1)
    assert "another process may need" in Outcome(gpus, "--share-gpus", job=patterns()).said
    gpus.set(gpus.cards[0], tenants=0, integrated=1)
    assert "memory is the host's" in Outcome(gpus, job=patterns()).said


def test_a_product_that_the_card_lacks_is_unsupported(gpus):
    gpus.set(gpus.cards[0], arch=86)
    assert "fp8 needs sm_89" in Outcome(gpus, job=("compute.gemm", "--param=type=fp8")).said


def test_a_burn_without_cublas_fails_and_holds_nothing_against_the_card(gpus, new_farm, tmp_path):
    gpus.env["CUDA_HOME"] = str(tmp_path)
    burn, words = ("burn", "--param=side=1024"), "the load did not run: there is no cuBLASLt"
    outcome = Outcome(gpus, job=burn, status=1)
    assert words in outcome.said and outcome.results == []
    farm = new_farm(env=gpus.env)
    assert words in farm.cli("submit", *burn, "--wait", status=1).stderr
    assert farm.count("unmeasured") == 0 and "quarantined" not in farm.log("agent")
