"""`gpufarm gate`, here and on a farm, on scripted cards."""

import json
import os
import re

import pytest
import yaml

from support.programs import BIN, ROOT, gpufarm, run
from support.scripted_rig import MODEL, ScriptedRig, gpu
from support.stand_in_gpus import StandInGpus
from support.user_kernels import ENTRY, SOURCE, kernel_spec


@pytest.fixture
def spec(tmp_path):
    def write(folder, time=100, output=1, registers=32, cp_async=0, **keys):
        (tmp_path / folder).mkdir()
        script = dict(time=time, output=output, registers=registers, cp_async=cp_async)
        return kernel_spec(tmp_path / folder, f"//{json.dumps(script)}\n{SOURCE}", **keys)

    return write


@pytest.fixture
def rig(tmp_path):
    return ScriptedRig(tmp_path / "rig", gpu(), gpu())


def gate(rig, *args, status):
    return gpufarm("gate", "--local", *args, env=rig.env, status=status)


def rows_of(rig, *args, status):
    return json.loads(gate(rig, *args, "--format=json", status=status).stdout)


def test_a_slower_candidate_trips_in_turns_on_one_card(rig, spec, tmp_path):
    base, slow, kept = spec("base"), spec("slow", time=105), tmp_path / "kept.jsonl"
    [row] = rows_of(rig, base, slow, "-o", kept, "--candidate-tag=commit=9c1e", status=3)
    assert (row["metric"], row["ratio"], row["runs"]) == ("time", 1.05, 2)
    assert (row["gate"], row["output"]) == ("regression", "agrees")
    old, new = row["baseline_version"], row["version"]
    assert [(start["device"], start["version"], start["tolerance"]) for start in rig.starts()] == [
        ("SCRIPTED-0", old, ""),
        ("SCRIPTED-0", new, "the usual"),
        ("SCRIPTED-0", new, ""),
        ("SCRIPTED-0", old, ""),
    ]
    gpufarm("compare", kept, "--by=tag:gate", "--baseline=base", "--fail-on-worse", status=3)
    assert gpufarm("results", kept, "--tag=commit=9c1e", "--format=csv").stdout.count(new) == 6
    gate(rig, base, slow, "--fail-on-regression=6%", status=0)


def test_an_unchanged_kernel_passes(rig, spec):
    base = spec("base")
    assert gate(rig, base, base, status=0).stdout.startswith("Passed: 0 of 1 figure is worse by 3%")


def test_a_change_that_rounds_to_nothing_is_no_negative_zero(rig, spec):
    said = gate(rig, spec("base"), spec("same", time=99.99), status=0).stdout
    assert " +0.0% (" in said


def test_a_faster_kernel_may_use_more_registers(rig, spec):
    specs = spec("base"), spec("fast", time=80, registers=96, cp_async=8, name="renamed")
    comment = gate(rig, *specs, "--format=markdown", status=0).stdout
    assert f"| {MODEL} | time | 100 us | 80 us | -20.0% (" in comment
    assert "registers 32 -\\> 96" in comment and "differ in cp_async 0 -\\> 8" in comment
    gate(rig, *specs, "--metric=registers", status=3)


def test_a_wrong_output_trips_however_fast(rig, spec):
    done = gate(rig, spec("base"), spec("wrong", time=1, output=2), "--tolerance=1e-3", status=3)
    assert done.stdout.startswith("Failed: 1 with wrong output.")
    assert "wrong output: as scripted" in done.stderr and rig.starts()[1]["tolerance"] == "1e-3"


@pytest.mark.cuda
def test_outputs_are_held_to_their_own_size_and_type(tmp_path):
    """The stand-in multiplies by what a kernel's name says, and leaves a fourth argument alone."""
    gpus = StandInGpus(tmp_path / "gpus", 1)
    gpus.set(gpus.cards[0], plays=1)
    gpus.env["CUDA_VISIBLE_DEVICES"] = gpus.cards[0]

    def spec(name, fill):
        (tmp_path / name).mkdir(exist_ok=True)
        args = {**ENTRY["args"], "in": {"input": "float", "count": "n", "fill": fill}}
        args["counts"] = {"output": "int", "count": 4}
        source = f"__global__ void {name}(float *, const float *, int, int *) {{}}"
        return kernel_spec(tmp_path / name, source, kernel=name, args=args)

    for size in "1e-9 * i / n", "-1e-9 / (i > 0)", "i":
        base = spec("twice", size)
        assert "out[1] is" in gate(gpus, base, spec("thrice", size), status=3).stderr
        gate(gpus, base, spec("twice_nearly", f"{size} * 1.000002"), status=0)
    (tmp_path / "thrice/scale.cu").write_text("slip")
    said = gate(gpus, base, tmp_path / "thrice/spec.yaml", status=1).stderr
    assert "the candidate: it does not compile; " in said and "; scale.cu:1: error" in said


def test_points_meet_across_a_changed_parameter(rig, spec):
    base = spec("base", defines={"FACTOR": 2, "SLOW": 1}, params={"n": [1, 2]})
    candidate = spec("new", defines={"SLOW": 2, "FACTOR": 2}, params={"n": [2, 3]}, block=128)
    rows = rows_of(rig, base, candidate, status=3)
    assert [(row["params"]["n"], row["gate"], row["ratio"]) for row in rows] == [
        (1, "missing", None),
        (2, "regression", 2),
        (3, "new", None),
    ]
    assert sorted(rig.starts()[1]["against"]) == ["FACTOR=2", "SLOW=1", "block=256"]
    assert "SLOW=1->2" in gate(rig, base, candidate, status=3).stdout


@pytest.mark.parametrize(
    "plays, words",
    [
        (
            [[], ["measure", "unsupported"], ["measure", "unsupported"]],
            "the candidate: as scripted",
        ),
        ([[], ["measure", "unsupported"]], "the candidate: as scripted"),
        ([[], [], [], ["failed"]], "the base: as scripted"),
        ([["measure", "crash"]] * 4, "the gate cannot pass"),
        ([["unsupported"] * 2] * 4, "nothing could be compared, 2 skipped"),
    ],
)
def test_a_lost_point_does_not_pass(tmp_path, spec, plays, words):
    base = spec("base", params={"n": [1, 2]})
    assert words in gate(ScriptedRig(tmp_path / "rig", gpu(*plays)), base, base, status=1).stderr


def test_noise_brings_more_rounds(tmp_path, spec):
    def noisy(name, *factors):
        return ScriptedRig(tmp_path / name, gpu(*([f"times {factor}"] for factor in factors)))

    base = spec("base")
    [row] = rows_of(noisy("calms", 1, 1.04, 1.01, 1), base, base, status=0)
    assert row["gate"] == "passed" and 2 < row["runs"] < 10
    wild = [1, 1.2, 0.9, 1.05]
    [row] = rows_of(noisy("wild", *wild), base, base, "--rounds=3", status=0)
    assert (row["gate"], row["runs"]) == ("inconclusive", 2)
    gate(noisy("strict", *wild), base, base, "--rounds=2", "--strict", status=1)
    [row] = rows_of(noisy("stray", 1.5), base, spec("slow", time=105), "--rounds=4", status=1)
    assert (row["gate"], row["ratio"]) == ("suspect", 1.05)


def test_mistakes_cost_no_measurement(rig, spec):
    base = spec("base")
    for args, words in [
        ([base], "CANDIDATE is missing"),
        ([base, spec("typo", blok=1)], "did you mean 'block'"),
        ([base, base, "--tolerance=lots"], "should be a number"),
        ([base, base, "--rounds=1"], "rounds"),
        ([base, base, "--format=html"], "markdown"),
    ]:
        assert words in gate(rig, *args, status=2).stderr
    assert rig.starts() == []
    base.write_text(yaml.safe_dump({"experiments": [ENTRY, {**ENTRY, "grid": 1}]}))
    assert "two kernels named scale" in gate(rig, base, base, status=2).stderr


def test_on_a_farm(tmp_path, spec, new_farm):
    rig = ScriptedRig(tmp_path / "rig", gpu(), gpu(), gpu(model="Scripted B"))
    farm = new_farm("--allow-kernels", env=rig.env)
    farm.wait_for_devices(3)
    base, kept = spec("base"), tmp_path / "kept.jsonl"
    rows = farm.json("gate", base, spec("slow", time=105, block=128), "-o", kept, status=3)
    assert [(row["model"], row["gate"], row["output"]) for row in rows] == [
        ("Scripted B", "regression", "agrees"),
        (MODEL, "regression", "agrees"),
    ]
    old, new = rows[0]["baseline_version"], rows[0]["version"]
    cards = {start["device"] for start in rig.starts()}
    assert len(cards) == 2
    for card in cards:
        starts = [start for start in rig.starts() if start["device"] == card]
        assert [start["version"] for start in starts] == [old, new, new, old]
        assert "block=256" in starts[1]["against"]
    assert len(json.loads(gpufarm("results", kept, "--metric=time", "--format=json").stdout)) == 8
    farm.cli("gate", base, base)
    assert "wrong output" in farm.cli("gate", base, spec("wrong", output=2), status=3).stderr


def test_a_farm_that_is_closed_to_kernels_keeps_nobody_waiting(rig, spec, new_farm):
    farm, base = new_farm(env=rig.env), spec("base")
    said = farm.cli("gate", base, base, status=1).stderr
    assert "--allow-kernels" in said and "--local" in said and farm.json("jobs") == []
    # An obstacle that will pass hides none that will not.
    farm.cli("drain", "--kind=gpu", "--reason=test")
    assert farm.cli("gate", base, base, status=1).stderr == said


def test_the_recipe_for_ci(rig, spec, tmp_path):
    [workflow] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/gate.md").read_text(), re.S)
    step = yaml.safe_load(workflow)["jobs"]["gate"]["steps"][2]["run"]
    for path in spec("base"), spec("candidate", time=150):
        path.rename(path.with_name("scale.yaml"))
    env = {"PATH": f"{BIN}:{os.environ['PATH']}", "GPUFARM_DIR": str(tmp_path / "no farm")}
    env.update(rig.env, BASE="3f2a", HEAD="9c1e")
    run("bash", "-ec", step, cwd=tmp_path, env=env, status=3)
    assert (tmp_path / "comment.md").read_text().startswith("### Failed: 1 of 1 figure is worse")


@pytest.mark.cuda
def test_each_side_compiles_with_its_own_headers(tmp_path, new_farm, monkeypatch):
    """With the real compiler. The candidate's first run needs the files of both."""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    gpus = StandInGpus(tmp_path / "gpus", 1)
    gpus.set(gpus.cards[0], changes=1)
    specs = []
    for side in "base", "candidate":
        (tmp_path / side / "lib").mkdir(parents=True)
        (tmp_path / side / "lib/side.cuh").write_text(f"constexpr int {side} = 2;")
        source = "#include <side.cuh>\n" + SOURCE.replace("FACTOR", side)
        specs.append(kernel_spec(tmp_path / side, source, include="lib"))
    farm = new_farm("--allow-kernels", env=gpus.env)
    for where in [], ["--local"]:
        done = gpufarm("gate", *specs, *where, "--format=json", env={**farm.env, **gpus.env})
        assert [(row["metric"], row["output"]) for row in json.loads(done.stdout)] == [
            ("cold_time", "agrees"),
            ("time", "agrees"),
        ]
