"""`check --run` as a cluster's hooks call it. tests/deploy/test_epilog.py has a real Slurm."""

import json
import os

import pytest
from prometheus_client.parser import text_string_to_metric_families
from recorded_cards import slow_link

from support.programs import ROOT, free_ports, gpufarm, has_ended, wait_until
from support.racks import Files, edited, healthy
from support.scripted_rig import HANG, gpu
from support.stand_in_gpus import StandInGpus

ROW_REMAP_FAILED = {"field_145": 1}


class Node:
    """Three stand-in cards. CUDA numbers them in reverse."""

    def __init__(self, folder):
        self.gpus = StandInGpus(folder / "gpus", 3)
        self.gpus.set("driver", tells_index=1)
        self.env = {**self.gpus.env, "XDG_STATE_HOME": str(folder / "state")}

    def check(self, *options, given="0,1,2", env=None, status=0):
        env = {**self.env, "CUDA_VISIBLE_DEVICES": given, **(env or {})}
        command = "check", "--as-host=gpu101", "--run", *self.gpus.hook_options(), *options
        return gpufarm(*command, env=env, status=status)

    def set(self, index, **keys):
        self.gpus.set(self.gpus.cards[index], **keys)


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


def samples(path, name):
    families = text_string_to_metric_families(path.read_text())
    return [one.labels for family in families for one in family.samples if one.name == name]


@pytest.mark.cuda
def test_only_the_given_cards_are_touched(node):
    node.set(0, **ROW_REMAP_FAILED)
    assert node.check("--style=slurm", given="0,1").stdout == "GPU OK: 2 cards: 2 pass\n"
    node.check("--style=slurm", "--device=1")
    node.check("--style=slurm", "--slot=gpu101:02:00.0")
    assert node.gpus.cards[0] not in node.gpus.contexts()
    said = node.check("--style=slurm", status=1).stdout
    assert said.startswith("GPU CRITICAL: gpu101 GPU 0 row_remap_failed")


@pytest.mark.cuda
def test_a_busy_card_is_named_with_its_process_and_not_waited_for(node):
    node.set(1, tenants=1)
    for style, status in ("slurm", 0), ("nagios", 3), ("npd", 2):
        done = node.check(f"--style={style}", status=status)
        assert "gpu101 GPU 1 busy: 1 other process is using it: a.out (pid 3)" in done.stdout
        assert "waiting" not in done.stderr
    assert node.gpus.cards[1] not in node.gpus.contexts()
    assert "busy" not in node.check("--style=slurm", "--expect=4", status=1).stdout
    node.set(2, **ROW_REMAP_FAILED)
    assert "GPU 2 row_remap_failed" in node.check("--style=slurm", status=1).stdout


def test_a_card_that_hangs_fails_at_the_time_limit(new_rig):
    rig = new_rig(gpu(), gpu([], ["measure", HANG]))
    rows = json.loads(
        gpufarm(
            "check", "--run=health", "--timeout=5s", "--format=json", env=rig.env, status=3
        ).stdout
    )
    assert rows[0]["device"] == "SCRIPTED-1"
    assert rows[0]["reasons"][0] == "bandwidth.dram did not end within the time limit"
    wait_until(lambda: all(has_ended(one["pid"]) for one in rig.starts()), "the runners end")


def test_the_time_limit_holds_whatever_blocks(tmp_path):
    os.mkfifo(pipe := tmp_path / "never written")
    options = "--timeout=1s", "--baseline", pipe, "--textfile", tmp_path / "gpu.prom"
    said = gpufarm("check", "--run=health", "--style=npd", *options, status=1).stdout
    assert said.startswith("GPU CRITICAL: no answer within 1s")
    assert samples(tmp_path / "gpu.prom", "gpufarm_check_status") == [{"status": "fail"}]
    assert "UNKNOWN" in gpufarm("check", pipe, "--style=slurm", "--timeout=1s").stdout


def test_trouble_that_is_no_cards_drains_no_node():
    away = {"GPUFARM_URL": f"127.0.0.1:{free_ports(1)[0]}", "GPUFARM_TOKEN": "none"}
    assert gpufarm("check", "--style=slurm", env=away).stdout.startswith("GPU UNKNOWN: no answer")
    gpufarm("check", "--style=slurm", "--run=health", "--tag=a=b", status=2)


@pytest.mark.cuda
def test_a_mistake_in_the_settings_or_the_install_drains_no_node(node, tmp_path):
    node.check("--style=slurm", "--tool=typo", status=2)
    done = node.check("--style=slurm", env={"GPUFARM_RUNNER_DIR": str(tmp_path)}, status=2)
    assert "CRITICAL" not in done.stdout
    assert node.check("--style=slurm", "--host=other", given="0").stdout.startswith("GPU UNKNOWN")
    assert "no card was measured" in node.check("--style=slurm", given="7", status=1).stdout


def test_on_a_shared_host_only_a_link_that_trained_down_fails(tmp_path):
    slow, files = healthy(loss=slow_link(0.4)), Files(tmp_path)
    files.cli(slow, "check", status=3)
    assert files.json(slow, "check", "--shared-host")[0]["status"] == "warn"
    tagged = [
        {"run": {**one["run"], "tags": {"shared_host": "true"}}} if "run" in one else one
        for one in slow
    ]
    files.cli(tagged, "check")
    files.cli(edited(slow, properties={"pcie_generation": 3}), "check", "--shared-host", status=3)


@pytest.mark.cuda
def test_the_text_file_keeps_the_cards_of_other_jobs(node, tmp_path):
    path = tmp_path / "gpu.prom"
    node.set(0, **ROW_REMAP_FAILED)
    node.check("--textfile", path, given="2", status=3)
    for _ in range(2):
        node.check("--textfile", path, given="0")
    cards = samples(path, "gpufarm_card_status")
    assert [(one["index"], one["status"]) for one in cards] == [("0", "fail"), ("2", "pass")]
    assert path.stat().st_mode & 0o044 == 0o044
    node.check("--textfile=/absent/gpu.prom", "--style=slurm", given="0")

    host = 'a"b\\c\nd'
    Files(tmp_path).cli(healthy(host=host), "check", "--textfile", path)
    assert [one["host"] for one in samples(path, "gpufarm_card_status")] == [host]


@pytest.mark.cuda
def test_results_reach_the_farm_also_after_an_outage(node, bare_farm, tmp_path):
    farm = bare_farm
    node.check("--style=slurm", "--no-send", env=farm.env)
    node.check("--style=slurm", "-o", tmp_path / "kept.jsonl", given="0", env=farm.env)
    assert [(row["host"], row["index"]) for row in farm.json("results")] == [("gpu101", 2)]
    farm.kill("coordinator")
    done = node.check("--style=slurm", given="1", env=farm.env)
    assert done.stdout.startswith("GPU OK") and "wait for the next check" in done.stderr
    farm.up("--no-agent")
    node.check("--style=slurm", given="2", env=farm.env)
    assert sorted(row["index"] for row in farm.json("results")) == [0, 1, 2]
    assert not list((tmp_path / "state").rglob("*.jsonl"))


def test_the_detectors_command_answers_within_its_limits(new_rig):
    settings = json.loads((ROOT / "deploy/node-problem-detector/gpufarm.json").read_text())
    [rule], rig = settings["rules"], new_rig(gpu())
    rig.trouble(0, "device")
    said = gpufarm(*rule["args"], env=rig.env, status=1).stdout
    assert "absent: as scripted" in said
    assert len(said) <= settings["pluginConfig"]["max_output_length"]
