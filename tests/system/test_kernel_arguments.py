"""What a user's kernel is passed, how it is launched, and how its outputs are checked. The runner
and the compiler are real, and the stand-in driver plays the kernels."""

import json
import struct

import pytest

from support.programs import ROOT, gpufarm
from support.stand_in_gpus import Outcome
from support.user_kernels import ENTRY, kernel_spec

pytestmark = pytest.mark.cuda
INVALID_VALUE = 1
SOURCE = """\
__global__ void twice(float *out, const float *in, int n) {}
__global__ void twice_slowly(float *out, const float *in, int n) {}
__global__ void thrice(float *out, const float *in, int n) {}
"""
CUDA_TYPES = "struct alignas(ALIGN) CUtensorMap { char opaque[128]; }; struct half { short bits; };"


@pytest.fixture
def gpus(new_gpus):
    gpus = new_gpus(1)
    gpus.set(gpus.cards[0], plays=1)
    return gpus


def run(gpus, source=SOURCE, status=0, **changes):
    spec = kernel_spec(gpus.folder.parent, source, **{"kernel": "twice", **changes})
    return Outcome(gpus, "--repeats=1", job=[spec], status=status)


def launches(gpus):
    return (gpus.folder / "launches").read_text().splitlines()


def first_argument(gpus):
    return bytes.fromhex(launches(gpus)[0].split()[1])


def reasons(outcome):
    return [result.get("reason", result["status"]) for result in outcome.results]


def filled(fill, **more):
    return {**ENTRY["args"], "in": {"input": "float", "count": "n", "fill": fill, **more}}


def npy(descr, code, values, shape=None, fortran=False, version=1):
    shape = (len(values),) if shape is None else shape
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"  \n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    elements = struct.pack(f"{code[0]}{len(values)}{code[1]}", *values)
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + elements


def test_a_struct_is_laid_out_as_in_c(gpus):
    gpus.set(gpus.cards[0], plays=64)
    source = """struct Inner { short a; double b; };
        struct P { char c; Inner inner; int steps[3]; unsigned char tiny; float4 bias; };
        struct Empty {};
        __global__ void nothing(P p, Empty, float *out, void *none) {}"""
    members = {
        "c": {"scalar": "int8", "value": -2},
        "inner": {
            "struct": {"a": {"scalar": "half", "value": 1.5}, "b": {"scalar": "double", "value": 3}}
        },
        "steps": {"scalar": "int", "value": [1, "n", "block"]},
        "tiny": {"scalar": "fp8_e4m3", "value": 448},
        "bias": {"struct": {"xyzw": {"scalar": "float", "value": [1, 2, 3, 0.1]}}, "align": 16},
    }
    args = {"p": {"struct": members}, "empty": {"struct": {}}}
    args |= {"out": ENTRY["args"]["out"], "none": {"pointer": "nullptr"}}
    run(gpus, source, kernel="nothing", args=args)
    expected = struct.pack("<b7xe6xd3iB11x4f", -2, 1.5, 3, 1, 1024, 256, 0x7E, 1, 2, 3, 0.1)
    assert first_argument(gpus) == expected


def test_a_tensor_map_lies_where_its_header_puts_it_and_must_fit(gpus):
    gpus.set(gpus.cards[0], plays=256)
    source = (
        CUDA_TYPES + "struct P { int n; CUtensorMap map; char pad[64]; }; __global__ void k(P p) {}"
    )
    tiling = {"dims": [64, "n"], "box": ["x", 8], "swizzle": 64, "l2_promotion": 256}
    members = {
        "n": ENTRY["args"]["n"],
        "map": {"input": "half", "tensor_map": tiling},
        "pad": {"scalar": "double", "value": [0] * 8},
    }
    outcome = run(
        gpus,
        source,
        kernel="k",
        defines={"ALIGN": [64, 128]},
        params={"n": 16, "x": [4, 32, 64, 512]},
        args={"p": {"struct": members}},
    )
    passed = {bytes.fromhex(line.split()[1]) for line in launches(gpus)}
    made = b"type 6 swizzle 2 l2 3; 32 of 64 by 0; 8 of 16 by 128"
    assert {argument.find(made) for argument in passed} == {64, 128}
    assert [reason for reason in reasons(outcome) if reason.startswith("p.map")][:3] == [
        "p.map: a row of a box must be a multiple of 16 bytes, not 8",
        "p.map: a row of the box has 128 bytes, more than the swizzle of 64",
        "p.map: a side of a box may be 256 at most, not 512",
    ]


def test_a_tensor_map_may_not_reach_beyond_its_buffer(gpus):
    tiling = {"dims": [64, 16], "strides": 512, "box": [8, 8], "by": "pointer"}
    outcome = run(gpus, args=filled(0, tensor_map=tiling), status=1)
    assert "in: the tensor map spans 7936 bytes, and its buffer has 4096" in outcome.said


@pytest.mark.parametrize(
    "n, words",
    [
        ({"scalar": "float", "value": 1}, "parameter 3, n, should be an integer or a struct of 4"),
        (None, "it has 3 parameters, and the spec gives 2"),
    ],
)
def test_a_misfit_is_told_what_the_kernel_takes(gpus, n, words):
    args = {name: arg for name, arg in {**ENTRY["args"], "n": n}.items() if arg}
    said = run(gpus, args=args, status=1).said
    assert "it takes (float *, const float *, int)" in said and words in said


def test_ptx_is_held_to_its_sizes_and_may_be_a_baseline(gpus, tmp_path):
    (tmp_path / "twice.ptx").write_text(
        ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry _Z5twice"
        "(.param .u64 out, .param .u64 in, .param .u32 n, .param .u64 scratch) { ret; }"
    )
    said = run(gpus, file="twice.ptx", defines=None, status=1).said
    assert "parameters of (8, 8, 4, 8) bytes, and the spec's args are (out: 8, in: 8, n: 4)" in said
    args = {**ENTRY["args"], "scratch": {"pointer": "nullptr"}}
    assert reasons(run(gpus, check={"file": "twice.ptx", "args": args})) == ["measured"]


def test_clusters_and_cooperative_launches_that_do_not_fit_are_skipped(gpus):
    outcome = run(gpus, cluster=[2, 3, 8], grid=[4, 6], cooperative=True)
    assert sorted(reasons(outcome)) == [
        "a cooperative launch needs all its 6 blocks on the card at once, and there is room for 3",
        "a cooperative launch needs all its 6 blocks on the card at once, and there is room for 4",
        "measured",
        "the card cannot hold a cluster of 8 such blocks",
        "the card cannot hold a cluster of 8 such blocks",
        "the grid's x of 4 is no multiple of the cluster's 3",
    ]
    assert launches(gpus)[:2] == ["cluster 2x1x1 of 4", "cooperative 4"]


def test_an_older_card_runs_the_variant_without_a_cluster(gpus):
    gpus.set(gpus.cards[0], arch=80)
    outcome = run(gpus, cluster=[1, 2], grid="clusters * cluster", shared="0 * cluster")
    assert reasons(outcome) == ["measured", "a cluster needs sm_90 or newer"]


def test_a_shape_that_no_card_takes_is_skipped(gpus):
    gpus.set(gpus.cards[0], launch_error=INVALID_VALUE)
    refused, tall = reasons(run(gpus, params={"n": 4, "y": [1, 70000]}, grid={"x": 1, "y": "y"}))
    assert "the driver refuses" in refused and tall == "a grid's y may be 65535 at most, not 70000"


def test_outputs_are_held_to_a_formula(gpus):
    check = {"expect": {"out": "2 * (i % 7 - 3) + (i >= 1000) * off / 100"}, "tolerance": 0.015}
    outcome = run(
        gpus, args=filled("i % 7 - 3"), params={"n": 1024, "off": [0, 1, 50]}, check=check, status=1
    )
    assert reasons(outcome) == [
        "measured",
        "measured",
        "wrong output: out[1000] is 6, and 6.5 in the formula; 24 of its 1024 elements differ",
    ]


def test_npy_files_go_through_a_farm_in_any_type_and_byte_order(gpus, new_farm, tmp_path):
    farm = new_farm("--allow-kernels", env=gpus.env)
    (tmp_path / "in.npy").write_bytes(npy(">i2", ">h", range(-4, 4), (2, 4), version=2))
    (tmp_path / "out.npy").write_bytes(npy("<f8", "<d", range(-8, 8, 2), (8, 1), fortran=True))
    args = {**ENTRY["args"], "in": {"input": "float", "fill": "in.npy"}}
    keys = dict(params={"n": 8}, args=args, check={"expect": {"out": "out.npy"}})
    farm.cli("submit", kernel_spec(tmp_path, SOURCE, kernel="twice", **keys), "--wait")
    wrong = farm.cli(
        "submit", kernel_spec(tmp_path, SOURCE, kernel="thrice", **keys), "--wait", status=1
    )
    assert "out[0] is -12, and -8 in out.npy; 7 of its 8" in wrong.stderr


GOOD = npy("<f4", "<f", [1.0] * 4)
BAD_FILES = {
    "zip": (b"PK\3\4" + bytes(60), "it is not a .npy file"),
    "cut": (GOOD[:-5], "its shape has 4 elements, but it holds 2"),
    "header": (GOOD[:20], "its header is broken"),
    "fortran": (npy("<f4", "<f", [1] * 4, (2, 2), fortran=True), "Fortran order"),
    "objects": (npy("|O", "<q", [1] * 4), "not plain numbers"),
    "huge": (npy("<f4", "<f", [1], (2**40, 2**40)), "its shape is too large"),
    "raw": (npy("|V2", "<H", [1] * 4), "raw elements of 2 bytes, and int has 4"),
    "fraction": (npy("<f4", "<f", [1, 2.5, 3, 4]), "element 1 is 2.5, which no int can hold"),
    "wide": (npy("<i8", "<q", [1, 2, 3, 2**31]), "element 3 is 2147483648"),
    "short": (npy("<i4", "<i", [1] * 3), "in has a count of 4, and short.npy has 3 elements"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_npy_file_that_cannot_be_taken_says_why(gpus, tmp_path, name):
    contents, words = BAD_FILES[name]
    (tmp_path / f"{name}.npy").write_bytes(contents)
    said = run(gpus, params={"n": 4}, args=filled(f"{name}.npy", input="int"), status=1).said
    assert words in said and f"{name}.npy" in said


def test_another_kernel_is_run_once_for_all_variants_of_a_size(gpus, tmp_path):
    (tmp_path / "plain.cu").write_text(SOURCE)
    outcome = run(
        gpus,
        defines={"FACTOR": [1, 2]},
        params={"n": [64, 128]},
        block=[32, 64],
        check={"kernel": "twice_slowly", "file": "plain.cu", "block": 16},
    )
    assert {result["facts"]["output"] for result in outcome.results} == {"agrees with the baseline"}
    assert len(outcome.results) == 8
    assert sum("slowly" in line for line in launches(gpus)) == 2
    assert json.dumps(outcome.runs[0]["kernel"]["check"]).count("twice_slowly(") == 1


def test_a_baseline_gets_the_same_inputs_wherever_they_stand(gpus):
    source = SOURCE + "__global__ void twice_more(float *out, float *in, int n, float *more) {}"
    more = {"input": "float", "count": 4}
    args = {"y": ENTRY["args"]["out"], "x": ENTRY["args"]["in"], "n": ENTRY["args"]["n"]}
    check = {"kernel": "twice_more", "args": {**args, "more": more}}
    assert reasons(run(gpus, source, check=check)) == ["measured"]
    [reason] = reasons(run(gpus, check={"kernel": "thrice", "args": ["out", "in", "n"]}, status=1))
    assert reason.startswith("wrong output: out[0] is") and "1024 of its 1024" in reason


def test_what_goes_wrong_in_the_baseline_says_so(gpus):
    [reason] = reasons(run(gpus, check={"kernel": "twice_slowly", "block": 2048}))
    assert reason == "in the baseline, a block of this kernel may have only 1024 threads"


def test_the_example_with_tma_compiles_and_is_launched(gpus):
    gpus.set(gpus.cards[0], plays=0, changes=1)
    sizes = "--param=m=256", "--param=n=256", "--param=CLUSTER=4"
    gpufarm("run", ROOT / "examples/kernels/multicast.yaml", *sizes, env=gpus.env)
    assert launches(gpus)[0] == "cluster 1x4x1 of 4"
