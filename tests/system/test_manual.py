"""The manual's commands, run as they are written. Other tests run those that need more than a farm:
tests/deploy for the pages on deployment, test_openapi.py for HTTP and test_sql.py for SQL."""

import json
import os
import re
import sys
from contextlib import closing

import pytest

from support import stand_in_tools
from support.alerting import ALERTMANAGER, Alertmanager
from support.manual import blocks
from support.programs import BIN, ROOT, run
from support.result_files import file_of, result, store
from support.result_files import run as run_line
from support.scripted_rig import ScriptedRig, gpu
from support.stand_in_gpus import StandInGpus
from support.tool_files import mt4g, nvbandwidth, passed

PAGES = sorted(page.name for page in ROOT.glob("docs/*.md"))
NEED_MORE = {"alerts.md", "check.md", "kernels.md", "tune.md"}
SMALL = "{targets: {spread: each}, experiments: [{benchmark: bandwidth.dram}]}"
NVBENCH = {
    "meta": {"version": {"json": {"major": 1}}},
    "devices": [{"id": 0, "name": "Scripted V", "sm_version": 700}],
    "benchmarks": [{"name": "none", "states": [{"device": 0, "is_skipped": True}]}],
}


def gpufarm_blocks(page):
    return [
        block
        for block in blocks(page, "sh")
        if all(line.startswith(("gpufarm ", "export PATH=")) for line in block.splitlines())
    ]


def run_block(block, farm, folder, env):
    env = {"PATH": f"{BIN}:{os.environ['PATH']}", "GPUFARM_DIR": str(farm.dir), **env}
    return run("bash", "-exc", block, cwd=folder, env={**env, "HOME": str(folder)})


def test_the_commands_for_a_farm(bare_farm, tmp_path, open_folder):
    rig = ScriptedRig(tmp_path / "rig", *[gpu(model="Scripted H100", arch="sm_90")] * 5)
    bare_farm.start_agent("node7", "--label=rack=7", env=rig.env)
    bare_farm.wait_for_devices(5)
    for _ in range(7):
        bare_farm.cli(*"submit latency.global --param footprint=8MiB --spread each --wait".split())
    named = run_line("SCRIPTED-9")
    named["run"]["id"] = "3f2a9c1e" + named["run"]["id"][8:]
    store(bare_farm, named, result())
    (open_folder / "nvbench.json").write_text(json.dumps(NVBENCH))
    (open_folder / "mt4g.json").write_text(json.dumps(mt4g()))
    (open_folder / "a100.txt").write_text("clock: 1000\n1 1000 4 1.0 30.0\n")
    (open_folder / "b200.dat").write_text("4096 30\n")
    (open_folder / "examples").symlink_to(ROOT / "examples")
    for name in "before.jsonl", "after.jsonl":
        (open_folder / name).write_text(file_of(named, result()))

    script = [b for page in PAGES if page not in NEED_MORE for b in gpufarm_blocks(page)]
    assert len(script) >= 12
    try:
        for block in script:
            run_block(block, bare_farm, open_folder, rig.env if "gpufarm run " in block else {})
    finally:
        run(BIN / "gpufarm", "down", "--dir", open_folder / "recovered", status=None)


def test_accepting_a_rack_gating_a_driver_and_pandas(bare_farm, tmp_path):
    """With fewer cards than the pages have, and one benchmark in place of their suites."""
    (tmp_path / "nvbandwidth").mkdir()
    for host, cards in ("gpu001", 1), ("gpu002", 1), ("gpu101", 3), ("gpu102", 2):
        rig = ScriptedRig(tmp_path / host, *[gpu()] * cards, prefix=f"SCRIPTED-{host}")
        bare_farm.start_agent(host, env=rig.env)
        report = nvbandwidth(passed("device_local_copy", "(GB/s)", "1300 1300"), host=host)
        (tmp_path / f"nvbandwidth/{host}.json").write_text(json.dumps(report))
    bare_farm.wait_for_devices(7)
    (tmp_path / "small.yaml").write_text(SMALL)
    bare_farm.cli("submit", tmp_path / "small.yaml", "--repeats=6", "--wait")
    bare_farm.cli("baseline", "create", "own", "--use")
    for block in (
        *blocks("check.md", "sh", "Accept a rack"),
        *blocks("verdicts.md", "sh", "Gate a driver upgrade"),
        *blocks("results.md", "sh", "History in pandas"),
    ):
        block = re.sub(r"\b(quick|accept)\b", "small.yaml", block)
        block = block.replace("--expect 16", "--expect 5" if "rack=" in block else "--expect 2")
        said = run_block(block, bare_farm, tmp_path, rig.env if "run " in block else {}).stderr
        assert said.count("The gate passed") == block.count("--fail-on")
    [program] = blocks("results.md", "python")
    assert "100.0" in run(sys.executable, "-c", program, cwd=tmp_path).stdout


@pytest.mark.needs(ALERTMANAGER)
def test_the_commands_for_alerts(new_farm, new_rig, tmp_path):
    farm = new_farm(env=new_rig(gpu()).env)
    [block] = gpufarm_blocks("alerts.md")
    with closing(Alertmanager(tmp_path / "alertmanager")) as alertmanager:
        run_block(block.replace("http://localhost:9093", alertmanager.url), farm, tmp_path, {})
        alertmanager.wait_for("alertname", ["GpufarmTest"])


def test_the_commands_for_a_check(bare_farm, tmp_path):
    page, rig = "check.md", ScriptedRig(tmp_path / "rig", *[gpu(model="X H100")] * 2)
    bare_farm.start_agent("node7", "--label=rack=7", env=rig.env)
    bare_farm.wait_for_devices(2)
    (tmp_path / "runs").mkdir()
    run_block("gpufarm run health -o runs/1.jsonl", bare_farm, tmp_path, rig.env)
    first, learning = gpufarm_blocks(page)
    # No baseline has the scripted model yet.
    assert (
        "unknown"
        in run_block(f"{first.strip()} || [ $? = 1 ]", bare_farm, tmp_path, rig.env).stdout
    )
    run_block(learning, bare_farm, tmp_path, rig.env)
    (tmp_path / "floors.json").write_text(blocks(page, "json")[0])
    by_hand = "gpufarm check runs/1.jsonl --baseline floors.json || [ $? = 3 ]"
    assert "past the limit of 3000" in run_block(by_hand, bare_farm, tmp_path, {}).stdout


@pytest.mark.cuda
def test_the_commands_for_a_kernel(new_farm, tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    page, gpus = "kernels.md", StandInGpus(tmp_path / "gpus", 1)
    gpus.set(gpus.cards[0], changes=1)
    farm = new_farm("--allow-kernels", env=gpus.env)
    (tmp_path / "scale.yaml").write_text(blocks(page, "yaml")[0])
    (tmp_path / "scale.cu").write_text(blocks(page, "cuda")[0])
    block = gpufarm_blocks(page)[0]
    assert "kernel.scale" in run_block(block, farm, tmp_path, gpus.env).stdout


@pytest.mark.cuda
def test_the_specs_for_tools_and_programs(new_farm, tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    gpus = StandInGpus(tmp_path / "gpus", 2)
    stand_in_tools.install(gpus, "nvbandwidth", "all_reduce_perf")
    declaration, links, programs = blocks("tools.md", "yaml")
    (tmp_path / "stream.yaml").write_text(declaration)
    tools = "nvbandwidth", "all_reduce_perf", tmp_path / "stream.yaml"
    farm = new_farm("--allow-programs", *(f"--tool={tool}" for tool in tools), env=gpus.env)
    assert "the tool stream cannot run" in farm.log("agent")
    assert "3 points measured" in farm.cli("submit", "-", "--wait", input=links).stderr
    (tmp_path / "build").mkdir()
    for name in "softmax.py", "build/scan_bench":
        (tmp_path / name).touch()
    plan = farm.json("submit", "-", "--dry-run", input=programs, cwd=tmp_path)
    assert [one["points"] for one in plan["experiments"]] == [8, 1]
