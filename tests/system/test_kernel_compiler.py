"""The real runner, compiler, NVRTC and Landlock. The driver is a stand-in, so no kernel runs."""

import json

import pytest
from proto import compiler_pb2, runner_pb2

from support.programs import ROOT, ask, gpufarm
from support.stand_in_gpus import link_job
from support.user_kernels import ENTRY, SOURCE, kernel_spec

pytestmark = pytest.mark.cuda
TRAP = 719


@pytest.fixture
def gpus(new_gpus):
    gpus = new_gpus(1)
    gpus.set(gpus.cards[0], changes=1)
    return gpus


def said(gpus, spec, status=1, **env):
    return gpufarm("run", spec, env={**gpus.env, **env}, status=status).stderr


def figures(gpus, spec):
    return json.loads(gpufarm("run", spec, "--repeats=1", "--format=json", env=gpus.env).stdout)


@pytest.mark.parametrize("name", ["indexing", "tiles", "unstored"])
def test_the_examples_compile(gpus, name):
    rows = figures(gpus, ROOT / f"examples/kernels/{name}.yaml")
    assert {row["benchmark"] for row in rows} == {f"kernel.{name}"}
    assert {"time", "cold_time", "registers", "occupancy"} < {row["metric"] for row in rows}


def test_templates_headers_and_the_toolkits_libraries(gpus, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/twice.cuh").write_text('#include "../sum.cuh" // by the way from here')
    (tmp_path / "sum.cuh").write_text("template <class T> T twice(T x) { return x + x; }")
    source = """#include <cstdint>
        #include <stdio.h>
        #include <float.h>
        #include <cooperative_groups.h>
        #include <cuda/barrier>
        #include <cuda/std/limits>
        #include "parts/twice.cuh"
        static_assert(std::int8_t(FLT_MAX == cuda::std::numeric_limits<float>::max()));
        namespace mine { template <class T, int N>
        __global__ void scale(T *__restrict__ out, const T *const __restrict__ in, uint32_t n) {
            out[cooperative_groups::this_grid().thread_rank()] = N * twice(in[n]);
        } }"""
    spec = kernel_spec(
        tmp_path,
        source,
        kernel="mine::scale<float, FACTOR>",
        name="mine",
        file=["scale.cu", "./parts/twice.cuh", "sum.cuh"],
        bytes="8 * n",
        options=["--use_fast_math", "--std=c++20"],
    )
    rows = {row["metric"]: row for row in figures(gpus, spec)}
    assert rows["cold_bandwidth"]["value"] == pytest.approx(
        8 * 1024 / rows["cold_time"]["value"] / 1e3
    )
    assert rows["time"]["benchmark"] == "kernel.mine" and rows["registers"]["low"] is None


def test_a_define_may_be_named_like_something_of_nvrtcs_own(gpus, tmp_path):
    defines = {"T": "float", "FACTOR": 2}
    said(gpus, kernel_spec(tmp_path, SOURCE.replace("float", "T"), defines=defines), 0)


def test_an_error_in_the_source_is_not_laid_on_the_args(gpus, tmp_path):
    words = said(gpus, kernel_spec(tmp_path, SOURCE.replace("}", "")))
    assert 'expected a "}"' in words and "scale.cu:2:" in words and "args" not in words


def test_a_compile_error_comes_back_from_the_farm_with_file_and_line(gpus, new_farm, tmp_path):
    farm = new_farm("--allow-kernels", env=gpus.env)
    source = SOURCE.replace("    if (i < n)", "#if FACTOR == 3\n    slip();\n#endif")
    done = farm.cli(
        "submit", kernel_spec(tmp_path, source, defines={"FACTOR": [2, 3, 4]}), "--wait"
    )
    assert '\n  scale.cu:5: error: identifier "slip" is undefined\n' in done.stderr
    assert "2 points measured, 1 unsupported" in done.stderr


def test_the_compiler_cannot_read_the_agents_key(gpus, new_farm, tmp_path):
    farm = new_farm("--allow-kernels", env=gpus.env)
    [identity] = farm.dir.glob("**/identity")
    key = identity.read_text().partition("secret_key=")[2].split()[0]
    done = farm.cli("submit", kernel_spec(tmp_path, f'#include "{identity}"'), "--wait", status=1)
    assert "scale.cu:1:" in done.stderr and "open source file" in done.stderr
    assert key[:8] not in json.dumps(farm.job(1))


@pytest.mark.parametrize("way", ["{}", "/proc/self/root{}", "../../../../../../../..{}"])
def test_no_file_outside_the_toolkit_can_be_included(gpus, tmp_path, way):
    header = tmp_path / "outside.h"
    header.write_text("#error it was read\n")
    words = said(gpus, kernel_spec(tmp_path, f"#include <{way.format(header)}>"))
    assert "open source file" in words and "it was read" not in words


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"args": {"out": ENTRY["args"]["out"]}}, "scale does not take the spec's args: (float *)"),
        (
            {"args": {**ENTRY["args"], "n": {"scalar": "float", "value": 1}}},
            "(float *, float *, float)",
        ),
        ({"args": {**ENTRY["args"], "n": {"scalar": "int64", "value": 1}}}, "does not take"),
        ({"kernel": "scael"}, '"scael" is undefined'),
        ({"grid": "n / 1000"}, "grid: 'n / 1000' comes to 1.024; round it with ceil() or floor()"),
        (
            {
                "params": {"n": 1, "BLOCK": 4},
                "block": {"x": "BLOCK", "y": "BLOCK"},
                "grid": ".5f * BLOCK / block",
            },
            "comes to 0.125",
        ),
        ({"grid": "n / (sms - 4)"}, "is not finite"),
        (
            {"args": {**ENTRY["args"], "n": {"scalar": "int", "value": "4GiB"}}},
            "outside of -2147483648",
        ),
    ],
)
def test_a_launch_that_would_go_wrong_is_not_made(gpus, tmp_path, changes, words):
    assert words in said(gpus, kernel_spec(tmp_path, **changes))


def test_what_the_card_cannot_do_is_unsupported(gpus, tmp_path):
    assert "needs sm_100 or newer" in said(gpus, kernel_spec(tmp_path, needs="sm_100"), 0)
    assert "only 1024 threads" in said(gpus, kernel_spec(tmp_path, block=2048), 0)


def test_a_kernel_that_writes_nothing_draws_a_warning(gpus, tmp_path):
    assert "warning" not in said(gpus, kernel_spec(tmp_path), 0)
    gpus.set(gpus.cards[0], changes=0)
    assert "wrote none of its outputs" in said(gpus, kernel_spec(tmp_path), 0)
    assert {tuple(row["flags"]) for row in figures(gpus, kernel_spec(tmp_path))} == {("doubtful",)}


def test_a_fault_is_the_kernels_own(gpus, tmp_path):
    gpus.set(gpus.cards[0], fault=TRAP, fault_in_point=1)
    assert "Stand-in GPU: the kernel: as the test asked" in said(gpus, kernel_spec(tmp_path))


def test_the_log_is_capped(gpus, tmp_path):
    source = "".join(f"int a{n} = {'b' * 2000};\n" for n in range(50))
    lines = said(gpus, kernel_spec(tmp_path, source)).splitlines()
    assert len(lines) < 16 and max(map(len, lines)) < 310


def test_an_agent_without_nvrtc_says_so_and_runs_the_rest(gpus, new_farm, tmp_path):
    farm = new_farm("--allow-kernels", env={**gpus.env, "CUDA_HOME": str(tmp_path)})
    assert "users' kernels cannot run: there is no NVRTC" in farm.log("agent")
    farm.cli("submit", *link_job(1), "--wait")
    spec = kernel_spec(tmp_path)
    assert "closed to users' kernels" in farm.cli("submit", spec, "--dry-run").stdout
    assert "there is no NVRTC" in said(gpus, spec, CUDA_HOME=str(tmp_path))


def test_without_landlock_nothing_is_compiled():
    absent = "strace", "-o/dev/null", "--inject=landlock_create_ruleset:error=ENOSYS"
    answer = compiler_pb2.Compiled.FromString(
        ask("gpufarm-compiler", compiler_pb2.Compilation(cuda_major=99), *absent)
    )
    assert answer.status == answer.UNSUPPORTED and "Landlock is not to be had" in answer.reason


def test_a_runner_refuses_a_kernel_whatever_the_coordinator_sends(gpus):
    kernel = dict(method="1", name="k", entry="k")
    request = runner_pb2.RunnerRequest(
        protocol=2,
        host="h",
        device=gpus.cards[0],
        experiment=dict(benchmark="kernel.k", version="1", kernel=kernel),
    )
    event = runner_pb2.RunnerEvent.FromString(ask("gpufarm-runner-cuda", request, env=gpus.env)[4:])
    assert "--allow-kernels" in event.trouble.reason and not gpus.contexts()
