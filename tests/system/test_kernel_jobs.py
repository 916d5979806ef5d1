"""Users' kernels in specs, in the queue and in the record. No compiler is involved."""

import json

import pytest

from support.programs import gpufarm
from support.scripted_rig import ScriptedRig, gpu
from support.user_kernels import ENTRY, SOURCE, kernel_spec


@pytest.fixture(scope="module")
def planner(new_module_farm, tmp_path_factory):
    farm = new_module_farm(
        "--allow-kernels", env=ScriptedRig(tmp_path_factory.mktemp("rig") / "rig", gpu()).env
    )
    farm.wait_for_devices(1)
    return farm


def plan(farm, spec, *options):
    return farm.json("submit", spec, "--dry-run", *options)["experiments"]


def test_defines_params_and_shapes_are_swept(planner, tmp_path):
    spec = kernel_spec(
        tmp_path,
        defines={"FACTOR": [2, 3], "T": "float, unsigned int"},
        params={"n": "1KiB..2KiB*2"},
        block=[64, 128],
    )
    [experiment] = plan(planner, spec)
    assert (experiment["benchmark"], experiment["points"]) == ("kernel.scale", 16)
    assert experiment["params"][-1] == {"FACTOR": 3, "T": "unsigned int", "n": 2048, "block": 128}
    [narrowed] = plan(planner, spec, "--param=factor=7", "--param=block=32")
    assert {(point["FACTOR"], point["block"]) for point in narrowed["params"]} == {(7, 32)}
    assert narrowed["version"] == experiment["version"]


def test_what_is_timed_makes_the_version(planner, tmp_path):
    def version(*source, **changes):
        return plan(planner, kernel_spec(tmp_path, *source, **changes))[0]["version"]

    first = version()
    assert first == "3605e47f1b3d", "users' histories would break off"
    for saved in "\ufeff" + SOURCE, SOURCE.replace("\n", "\r\n"), SOURCE + "\n\n":
        assert version(saved) == first
    assert version(check={"against": {"FACTOR": 2}}) == version(params={"n": 5}) == first
    others = version(SOURCE.replace("*", "+")), version(grid=1), version(options="--fmad=false")
    assert len({first, *others}) == 4


def with_arg(**arg):
    return {"args": {**ENTRY["args"], "in": arg}}


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"grid": "ceil(m / block)"}, "spec.yaml:9: grid: 'ceil(m / block)': unknown name 'm'"),
        ({"grid": "n /"}, "expected a number or a name at its end"),
        ({"grid": "cbrt(n)"}, "unknown function 'cbrt'"),
        ({"grid": "(" * 300}, "a formula may be 200 bytes long"),
        ({"grid": None}, "a kernel needs a grid"),
        ({"block": "grid"}, "unknown name 'grid'"),
        ({"block": {"x": 16, "w": 2}}, "unknown axis 'w'"),
        ({"block": [16, 16]}, "a shape reads {x: 16, y: 16}"),
        ({"grid": ["sms", "2 * sms"]}, "grid sweeps numbers, not formulas"),
        ({"blok": 1}, "did you mean 'block'"),
        ({"file": "other.cu"}, "other.cu: No such file"),
        ({"file": None}, "needs a file, or its source"),
        ({"kernel": "scale(); x"}, "should be a __global__ function"),
        ({"options": "-I/etc"}, "should be one of -lineinfo"),
        ({"needs": "hopper"}, "such as sm_80"),
        ({"defines": {"N": 1}}, "a parameter named n already"),
        ({"defines": {"T": "a;b"}}, "'a;b' should be"),
        ({"defines": {"T": "float"}, "grid": "T"}, "T is a word, not a number"),
        ({"params": {"n": "4MB"}}, "MiB"),
        (with_arg(input="flaot", count=1), "did you mean 'float'"),
        (with_arg(input="float"), "a buffer takes a count"),
        (with_arg(count=1), "one of input, output, scalar, struct or pointer"),
        (with_arg(input="int", count=1, fill="zeros"), "random, index, a formula or a .npy file"),
        (with_arg(scalar="int", value=1, count=2), "a scalar reads {scalar: TYPE"),
        (with_arg(input="fp8", count=1), "did you mean 'fp8_e4m3'"),
        (with_arg(input="int", count="i"), "unknown name 'i'"),
        (with_arg(pointer="other"), "in: there is no buffer named 'other'"),
        (with_arg(struct={}, align=24), "align takes a power of two"),
        (with_arg(scalar="int", value=[1] * 70), "may have 64 args and members"),
        (with_arg(input="int", tensor_map={"dims": [4, 4], "box": 4}), "a side for each of the 2"),
        ({"cooperative": "maybe"}, "cooperative should be false or true"),
        ({"threads": 1}, "unknown key 'threads' (known: kernel, "),
        ({"check": {"expect": {"in": 1}}}, "in is not an output"),
        ({"check": {"kernel": "other", "args": ["out", "inn"]}}, "did you mean 'in'"),
        ({"check": {"kernel": "other", "args": ["in"]}}, "the baseline has no output"),
        ({"check": {"kernel": "other", "block": [32, 64]}}, "give its block one value"),
        ({"check": {"against": {"FACTR": 1}}}, "did you mean 'FACTOR'"),
        ({"check": {"tolerance": 0.1}}, "say which variant is right"),
    ],
)
def test_a_slip_is_named_with_its_place(tmp_path, changes, words):
    said = gpufarm("run", kernel_spec(tmp_path, **changes), status=2).stderr
    assert words in said and "spec.yaml:" in said


@pytest.mark.parametrize(
    "text, words",
    [
        (b"//\n// caf\xe9\n", "scale.cu:2: not UTF-8"),
        (SOURCE.encode("utf-16"), "scale.cu:1: not UTF-8"),
        (b"\n" + b"x" * 5000, "scale.cu:2: the line is longer"),
        (b"x\n" * 70000, "larger than the limit of 128KiB"),
    ],
    ids=["Latin-1", "UTF-16", "long line", "large"],
)
def test_a_source_that_cannot_be_taken_is_refused(tmp_path, text, words):
    assert words in gpufarm("run", kernel_spec(tmp_path, text), status=2).stderr


def test_the_coordinator_reads_no_file_that_a_spec_names(planner, tmp_path):
    spec = kernel_spec(tmp_path, file=str(tmp_path / "scale.cu")).read_text()
    status, reply = planner.http("POST", "/api/v1/jobs?dry_run=true", spec)
    assert status == 400 and "did not come with the spec" in reply["error"]
    for file in "99999:a.cu", "a.cu", "-1:a.cu":
        assert planner.http("POST", f"/api/v1/jobs?file={file}", spec)[0] == 400
    inline = kernel_spec(tmp_path, file=None, source=SOURCE).read_text()
    assert planner.http("POST", "/api/v1/jobs?dry_run=true", inline)[0] == 200


def test_it_takes_a_token_with_the_right(new_farm, new_rig, tmp_path):
    farm, spec = new_farm("--allow-kernels", env=new_rig(gpu()).env), kernel_spec(tmp_path)
    plain = farm.token("submitter")
    farm.cli("submit", spec, "--wait", env=farm.token("submitter", "--allow-kernels", name="k"))
    for command in ("submit", spec), ("schedule", "add", spec, "--every=1d"), ("retry", 1):
        assert "may not run those" in farm.cli(*command, env=plain, status=1).stderr
    assert len(farm.json("jobs")) == 1
    assert [token["name"] for token in farm.json("token") if token["kernels"]] == ["admin", "k"]
    assert (
        "only a submitter" in farm.cli("token", "create", "v", "--allow-kernels", status=2).stderr
    )


def test_an_agent_that_has_not_opted_in_gets_no_kernel(new_farm, new_rig, tmp_path):
    closed, spec = new_rig(gpu()), kernel_spec(tmp_path)
    farm = new_farm(env=closed.env)
    assert "closed to users' kernels" in plan(farm, spec)[0]["devices"][0]["obstacle"]
    farm.cli("submit", spec)
    farm.cli("submit", "bandwidth.dram", "--wait")
    assert "--allow-kernels" in farm.job(1)["tasks"][0]["waiting"]
    farm.start_agent("open", "--allow-kernels", env=new_rig(gpu(), prefix="OPEN").env)
    assert farm.wait_for_job(1)["state"] == "done"
    assert [start["benchmark"] for start in closed.starts()] == ["bandwidth.dram"]


def test_a_kernel_that_crashes_is_not_held_against_the_card(new_farm, new_rig, tmp_path):
    farm = new_farm("--allow-kernels", env=new_rig(gpu(*[["crash"]] * 6)).env)
    farm.cli("submit", kernel_spec(tmp_path), "--repeats=2", "--wait", status=1)
    assert "quarantined" not in farm.log("agent")


def test_sources_versions_and_warnings_are_on_record(new_farm, new_rig, tmp_path):
    farm = new_farm("--allow-kernels", env=new_rig(gpu(["doubtful"]), reason="it is idle").env)
    swept = {"defines": {"FACTOR": [2, 3], "STAGES": 2}}
    said = farm.cli("submit", kernel_spec(tmp_path, **swept), "--wait").stderr
    assert "warning: 1 point of kernel.scale" in said and "it is idle" in farm.cli("job", 1).stdout
    farm.cli("submit", kernel_spec(tmp_path, "// new\n" + SOURCE, **swept), "--wait")
    [old] = farm.json(
        "results", "--job=1", "--param=FACTOR=2", "--param=STAGES=2", "--param=n=1KiB"
    )
    shown = farm.cli("show", old["id"]).stdout
    assert old["flags"] == ["doubtful"] and "it is idle" in shown
    assert "    5          out[i] = FACTOR * in[i];" in shown and "gpufarm retry 1" in shown
    assert sorted(farm.column("SELECT source FROM sources")) == [
        "// new\n" + SOURCE.strip(),
        SOURCE.strip(),
    ]

    by_version = farm.json("compare", "--by=version", "--param=FACTOR=3")
    assert [(row["group"] == old["version"], row["ratio"]) for row in by_version] == [
        (True, 1),
        (False, 1),
    ]
    by_value = farm.json("compare", "--by=param:FACTOR", "--job=1", "--baseline=2")
    assert [row["group"] for row in by_value] == ["2", "3"]

    (tmp_path / "scale.cu").unlink()
    assert farm.json("retry", 1, "--wait")["measured"] == 2


def test_a_source_travels_in_files_and_cannot_be_swapped_there(bare_farm, new_rig, tmp_path):
    kept = tmp_path / "kept.jsonl"
    gpufarm("run", kernel_spec(tmp_path), "-o", kept, env=new_rig(gpu()).env)
    forged = kept.read_text().replace("FACTOR * in", "0 * in")
    assert "not the hash" in bare_farm.cli("import", "-", input=forged, status=2).stderr
    bare_farm.cli("import", kept)
    exported = [
        json.loads(line) for line in bare_farm.cli("export", "--format=jsonl").stdout.splitlines()
    ]
    assert (
        exported[1]["run"]["kernel"]
        == json.loads(kept.read_text().splitlines()[1])["run"]["kernel"]
    )
