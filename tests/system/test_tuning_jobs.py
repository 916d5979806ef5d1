"""Constraints, and `tune` with a spec. On the stand-in, a larger block takes longer."""

import json
import re

import pytest

from support.programs import ROOT, gpufarm, gpufarm_json
from support.scripted_rig import ScriptedRig, gpu, sweep
from support.stand_in_gpus import StandInGpus
from support.user_kernels import ENTRY, SOURCE, kernel_spec

LAUNCH_FAILED = 719


@pytest.fixture(scope="module")
def gpus(tmp_path_factory):
    gpus = StandInGpus(tmp_path_factory.mktemp("rig") / "gpus", 1)
    gpus.set(gpus.cards[0], changes=1, ns_a_thread=20000)
    gpus.env["CUDA_VISIBLE_DEVICES"] = gpus.cards[0]
    return gpus


@pytest.fixture(scope="module")
def farm(new_module_farm, gpus):
    farm = new_module_farm("--allow-kernels", env=gpus.env)
    farm.wait_for_devices(2)
    return farm


def points(farm, spec, *options):
    return farm.json("submit", spec, "--dry-run", *options)["experiments"][0]["params"]


@pytest.mark.cuda
def test_constraints_prune_a_sweep(farm, tmp_path):
    spec = kernel_spec(
        tmp_path,
        defines={"FACTOR": "1..3+1", "COPY": ["PLAIN", "ASYNC"]},
        block=[64, 128],
        constraints=["factor * block <= 192", "COPY == ASYNC or FACTOR == 1"],
    )
    assert [(one["FACTOR"], one["COPY"], one["block"]) for one in points(farm, spec)] == [
        (1, "PLAIN", 64),
        (1, "PLAIN", 128),
        (1, "ASYNC", 64),
        (1, "ASYNC", 128),
        (2, "ASYNC", 64),
        (3, "ASYNC", 64),
    ]
    assert len(points(farm, spec, "--param=block=128")) == 2
    assert len(points(farm, ROOT / "examples/kernels/matmul.yaml")) == 234
    huge = {name: "1..100+1" for name in "ABCD"}
    spec = kernel_spec(tmp_path, defines=huge, constraints=["A < 3", "B == A", "C + D == 2"])
    assert len(points(farm, spec)) == 2
    built_in = "{benchmark: latency.global, constraints: footprint == 8KiB and operator == cg}"
    (tmp_path / "b.yaml").write_text(f"experiments: [{built_in}]")
    left = points(
        farm, tmp_path / "b.yaml", "--param=footprint=4KiB,8KiB", "--param=operator=ca,cg"
    )
    assert {(one["footprint"], one["operator"]) for one in left} == {(8192, "cg")}


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"constraints": ["n < 0", "blok > 1"]}, "did you mean 'block'"),
        ({"constraints": "n < 0"}, "no combination of the values meets the constraints"),
        ({"constraints": "n % block"}, "should compare"),
        ({"constraints": {"n": 1}}, "constraints"),
        ({"defines": {"T": "float, half"}, "constraints": "T != flaot"}, "did you mean 'float'"),
        ({"defines": {"A": "1..999+1", "B": "1..999+1"}, "constraints": "A + B < 0"}, "500000"),
        ({"defines": {"A": "1..999+1", "B": "1..999+1"}, "constraints": "A > 0"}, "100000"),
        ({"sizes": ["m"]}, "unknown parameter 'm'"),
    ],
)
def test_a_slip_is_named_with_its_place(tmp_path, changes, words):
    said = gpufarm("tune", kernel_spec(tmp_path, **changes), status=2).stderr
    assert words in said and "spec.yaml:" in said


@pytest.mark.cuda
def test_a_budget_drops_clear_losers_at_each_size(gpus, tmp_path):
    spec = kernel_spec(tmp_path, params={"n": [1024, 2048]}, block="100, 102, 200..1000+100")
    path = tmp_path / "r.jsonl"
    rows = gpufarm_json("tune", spec, "--budget=1h", "-o", path, env=gpus.env)
    assert [row["params"] for row in rows if row["rank"] == 1] == [
        {"FACTOR": 2, "n": n, "block": 100} for n in (1024, 2048)
    ]
    assert rows == gpufarm_json("tune", path)
    best = {}
    for line in map(json.loads, path.read_text().splitlines()):
        if "result" in line:
            result, time = line["result"], line["result"]["figures"][0]
            n, block = result["params"]["n"], result["params"]["block"]
            has_lost = block > 1.15 * best.get(n, block)
            best[n] = min(block, best.get(n, block))
            assert ("dropped" in result["facts"], "noisy" in time.get("flags", [])) == (
                has_lost,
            ) * 2
            assert len(time["samples"]) == (1 if has_lost else 9)
    assert sum(row["dropped"] for row in rows) >= 10
    in_full = gpufarm_json("tune", spec, env=gpus.env)
    assert not any(row["dropped"] for row in in_full)
    assert [row["version"] for row in in_full] == [row["version"] for row in rows]


@pytest.mark.cuda
def test_a_budget_that_runs_out_skips_the_rest(gpus, tmp_path):
    spec = kernel_spec(tmp_path, defines={"FACTOR": "1..2000+1"})
    done = gpufarm("tune", spec, "--budget=2s", "--format=json", env=gpus.env)
    [skipped] = re.findall(r"skipped: (\d+) points .* the budget ran out", done.stderr)
    assert len(json.loads(done.stdout)) + int(skipped) == 2000


@pytest.mark.cuda
def test_the_page_and_a_farms_versions(farm, gpus, tmp_path):
    page = (ROOT / "docs/tune.md").read_text()
    (tmp_path / "scale.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.S)[0])
    (tmp_path / "scale.cu").write_text("__global__ void scale(float *data, int n) { *data = n; }")
    for line in re.findall(r"```sh\n(.*?)```", page, re.S)[0].splitlines():
        done = farm.cli(*line.split("#")[0].split()[1:], cwd=tmp_path, env=gpus.env)
        assert "at n=1048576: 13 variants" in done.stdout and "Nothing checks" not in done.stderr
    assert "#define TUNED_SCALE_N_1048576_BLOCK 128" in (tmp_path / "tuned.h").read_text()
    assert any(row["dropped"] for row in farm.json("tune", "--job=1"))

    farm.cli("tune", kernel_spec(tmp_path, block=[64, 128]))
    done = farm.cli("tune", "--benchmark=kernel.scale")
    assert "2 variants" in done.stdout and "13 variants" not in done.stdout
    assert "1 older version" in done.stderr and "Nothing checks" in done.stderr
    assert "say what to tune" in farm.cli("tune", status=2).stderr
    assert "takes no spec" in farm.cli("tune", "quick", "--job=1", status=2).stderr


@pytest.fixture
def measure(gpus, tmp_path):
    def measure(name, *options, **changes):
        spec = kernel_spec(tmp_path, **{"block": [64, 128], **changes})
        gpufarm("run", spec, "-o", tmp_path / name, *options, env=gpus.env)
        return tmp_path / name

    return measure


def make_wrong(path, block):
    """Only the first result with that block."""
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    results = (line["result"] for line in lines if "result" in line)
    result = next(result for result in results if result["params"]["block"] == block)
    result.update(status="failed", reason="wrong output: out[0] is 1", figures=[])
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


CHECK = {"against": {"block": 128}}


@pytest.mark.cuda
def test_only_passing_a_new_check_lets_a_wrong_variant_back_in(measure):
    first = make_wrong(measure("first", check=CHECK, params={"n": [1024, 2048]}), 64)
    loose = {**CHECK, "tolerance": 0.1}
    for check, n, winner in (CHECK, 1024, 128), (loose, 2048, 128), (loose, 1024, 64):
        later = measure("later", check=check, params={"n": n})
        rows = gpufarm_json("tune", first, later)
        assert [row["params"]["block"] for row in rows if row["rank"] == 1] == [winner] * 2


@pytest.mark.cuda
def test_what_was_measured_before_there_was_a_check_does_not_win(measure):
    before = measure("before", params={"n": [1024, 2048]})
    done = gpufarm("tune", before, measure("after", check=CHECK, block=128), "--format=json")
    ranked = [(row["params"]["n"], row["params"]["block"]) for row in json.loads(done.stdout)]
    assert ranked == [(1024, 128), (2048, 64), (2048, 128)]
    assert "only without the check" in done.stderr and "Nothing checks" in done.stderr


@pytest.mark.cuda
def test_a_winner_that_was_dropped_is_called_rough(measure):
    raced = measure("raced", "--budget=1h", block="100..800+100")
    rows = gpufarm_json("tune", raced)
    assert "dropped early" not in gpufarm("tune", raced).stderr
    for row in rows:
        if not row["dropped"]:
            make_wrong(raced, row["params"]["block"])
    assert "In 1 ranking the winner was dropped early" in gpufarm("tune", raced).stderr


@pytest.mark.cuda
def test_which_parameters_are_sizes(gpus, tmp_path):
    def sizes(*options, **changes):
        spec = kernel_spec(tmp_path, SOURCE, **changes)
        return list(gpufarm_json("tune", spec, *options, env=gpus.env)[0]["size"])

    def counts(formula):
        return {**ENTRY["args"], "in": {"input": "float", "count": formula}}

    assert sizes(params={"n": 1024, "waves": 2}, grid="sms * waves") == ["n"]
    assert sizes(args=counts("n * FACTOR")) == ["n"]
    assert sizes(args=counts("1024 * FACTOR")) == ["n", "FACTOR"]
    assert sizes(sizes="block") == ["block"]
    assert sizes("--size=none", sizes="block") == sizes(sizes=[]) == []


def test_a_failed_variant_is_no_error_but_a_missing_one_is(tmp_path):
    rig = ScriptedRig(tmp_path / "rig", gpu(["measure", "failed"], ["measure", "quit"]))
    command = "tune", *sweep(3), "--param=operator=ca", "--size=none"
    assert len(gpufarm_json(*command, env=rig.env)) == 2
    assert "missing" in gpufarm(*command, env=rig.env, status=1).stderr
    assert "'cycles'" in gpufarm(*command, "--metric=cylces", env=rig.env, status=2).stderr
    assert "your own kernels" in gpufarm(*command, "--budget=1m", env=rig.env, status=2).stderr


@pytest.mark.cuda
def test_variants_that_trap_cost_only_themselves(new_farm, tmp_path):
    gpus = StandInGpus(tmp_path / "gpus", 1)
    gpus.set(gpus.cards[0], changes=1, fault=LAUNCH_FAILED, fault_in_point=2, xid=43)
    gpus.env["CUDA_VISIBLE_DEVICES"] = gpus.cards[0]
    spec = kernel_spec(tmp_path, defines={"FACTOR": "1..9+1"})
    assert len(gpufarm_json("tune", spec, "--local", "--budget=1h", env=gpus.env)) == 5
    farm = new_farm("--allow-kernels", env=gpus.env)
    farm.wait_for_devices(2)
    rows = farm.json("tune", spec)
    assert sorted(row["params"]["FACTOR"] for row in rows) == [1, 3, 5, 7, 9]
    job = farm.json("job", "1", status=1)
    assert (job["failed"], job["missing"], job["tasks"][0]["failures"]) == (4, 0, 0)
    assert len(farm.json("runs")) == 5


def test_with_a_spec_a_slot_says_where_to_measure(tmp_path):
    rig = ScriptedRig(tmp_path / "rig", gpu())
    slot = "gpu101:0000:02:00.0"
    done = gpufarm("tune", "latency.global", "--local", "--slot", slot, env=rig.env, status=2)
    assert f'matches the targets {{"slot":["{slot}"]}}' in done.stderr
