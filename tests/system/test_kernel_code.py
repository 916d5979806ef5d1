"""From a user's files to machine code, and what is kept of it. The driver is a stand-in."""

import collections
import hashlib
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from proto import compiler_pb2

from support.manual import blocks
from support.programs import BIN, ROOT, ask, gpufarm, run
from support.stand_in_gpus import StandInGpus
from support.tools import PATH_WITH_CUDA
from support.user_kernels import SOURCE, kernel_spec

pytestmark = pytest.mark.cuda
NVCC, NVDISASM = (shutil.which(name, path=PATH_WITH_CUDA) for name in ("nvcc", "nvdisasm"))
needs_nvdisasm = pytest.mark.skipif(not NVDISASM, reason="nvdisasm is not installed")


@pytest.fixture
def env(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    gpus = StandInGpus(tmp_path / "gpus", 1)
    gpus.set(gpus.cards[0], changes=1)
    return {**gpus.env, "XDG_CACHE_HOME": str(tmp_path / "cache"), "PATH": PATH_WITH_CUDA}


def results(env, spec, *options):
    path = spec.parent / "out.jsonl"
    gpufarm("run", spec, "-o", path, *options, env=env)
    return [line["result"] for line in map(json.loads, path.open()) if "result" in line]


def said(env, spec, status=1):
    return gpufarm("run", spec, env=env, status=status).stderr


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


HEADERS = {
    "lib/top.h": '#pragma once\n#include "parts/one.cuh"\n#include <bare>\n',
    "lib/parts/one.cuh": '#include "../top.h"\n#include "two.hpp"\nconstexpr int ONE = TWO - 1;\n',
    "lib/parts/two.hpp": "constexpr int TWO = 2;\n",
    "more/bare": "#pragma once\nconstexpr int BARE = 3;\n",
}
INCLUDING = "#include <top.h>\nstatic_assert(ONE + BARE == 4);\n" + SOURCE


def test_a_folders_headers_alone_decide_the_version(env, tmp_path):
    write(tmp_path, HEADERS)
    spec = kernel_spec(tmp_path, INCLUDING, include=["lib", "more"])
    [first] = results(env, spec)
    write(tmp_path, {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in HEADERS.items()})
    write(tmp_path, {"lib/notes.md": "a", "lib/id_key": "secret", "lib/.git/old.h": "b"})
    (tmp_path / "lib/parts/up").symlink_to("..")
    (tmp_path / "lib/project").symlink_to("..")
    (tmp_path / "lib/root").symlink_to("/")
    (tmp_path / "lib/gone.h").symlink_to("nowhere")
    assert results(env, spec)[0]["version"] == first["version"]
    write(tmp_path, {"lib/parts/two.hpp": "\nconstexpr int TWO = slip;"})
    assert 'lib/parts/two.hpp:2: error: identifier "slip" is undefined' in said(env, spec)


def test_a_folder_that_will_not_do_is_named(env, tmp_path):
    write(tmp_path, {"empty/README.md": "a"})
    assert "there is no folder" in said(env, kernel_spec(tmp_path, include="absent"), 2)
    assert "empty has no headers" in said(env, kernel_spec(tmp_path, include="empty"), 2)
    assert "its folder under include" in said(env, kernel_spec(tmp_path, "\n" * 2**18), 2)
    assert "headers under include" in said(env, kernel_spec(tmp_path, INCLUDING))


def test_a_header_beside_the_source_is_not_passed_over(env, tmp_path):
    write(tmp_path, {"config.h": "#define MINE", "lib/config.h": "#error not this one"})
    source = '#include "config.h"\n' + SOURCE
    for folders in "lib", ["lib", "."]:
        assert "where nvcc takes" in said(env, kernel_spec(tmp_path, source, include=folders), 2)
    said(env, kernel_spec(tmp_path, source, include=[".", "lib"]), 0)
    said(env, kernel_spec(tmp_path, source, include="lib", file=["scale.cu", "config.h"]), 0)


def test_a_farm_carries_folders_and_keeps_the_code(env, new_farm, tmp_path):
    write(tmp_path, {**HEADERS, "lib/large.h": "// a line\n" * 300_000})
    farm = new_farm("--allow-kernels", env=env)
    submitter = farm.token("submitter", "--allow-kernels")
    changes = dict(include=["lib", "more"], defines={"FACTOR": [2, 3]}, block=[128, 256])
    spec = kernel_spec(tmp_path, INCLUDING, options="-lineinfo", **changes)
    for _ in range(2):
        farm.cli("submit", spec, "--wait", env=submitter)
    assert farm.count("farm.files") == farm.count("farm.code") == 2

    packed = b"../../escaped.h\0text\0"
    digest = hashlib.sha256(packed).hexdigest()
    farm.http("POST", f"/api/v1/files?sha256={digest}", packed)
    by_hand = kernel_spec(tmp_path, file=None, source=SOURCE, include="x").read_text()
    farm.http("POST", f"/api/v1/jobs?attachment={digest}:{len(packed)}:x", by_hand)
    assert "no path within the folder" in json.dumps(farm.wait_for_job(3))
    assert not list(farm.dir.rglob("escaped.h"))

    figure = farm.json("results", "--param=FACTOR=3", "--param=block=256")[0]["id"]
    shown = farm.cli("show", figure, env={"PATH": PATH_WITH_CUDA}).stdout
    assert re.search(r"sass_global_loads +1\n", shown) and "0 bytes spill stores" in shown
    assert not NVDISASM or re.search(r'scale.cu", line 7\n(.*\n)*.*FMUL.* 3 ;', shown)
    bare = {"PATH": str(tmp_path), "CUDA_HOME": str(tmp_path)}
    assert "there is no nvdisasm" in farm.cli("show", figure, env=bare).stdout

    farm.cli("show", figure, "--cubin", tmp_path / "a.cubin")
    farm.cli("export", "--param=block=256", "-o", tmp_path / "all.jsonl")
    picking = "show", tmp_path / "all.jsonl", "--cubin", tmp_path / "b.cubin"
    assert "there are 2 cubins" in gpufarm(*picking, status=2).stderr
    gpufarm(*picking, "--param=FACTOR=3")
    assert (tmp_path / "a.cubin").read_bytes() == (tmp_path / "b.cubin").read_bytes()

    farm.sql("UPDATE farm.code SET last_month = '2020-01-01'")
    farm.cli("prune", "--whole-months", "--until=2021-01-01")
    assert "no cubin" in farm.cli("show", figure, "--cubin", tmp_path / "c", status=2).stderr
    exported = (tmp_path / "all.jsonl").read_text()
    forged = exported.replace('"cubin":"f0VM', '"cubin":"AAAA')
    assert "not the hash" in farm.cli("import", "-", input=forged, status=2).stderr
    farm.cli("import", "-", input=exported)
    assert farm.count("farm.code") == 2


def test_what_was_compiled_once_is_not_compiled_again(env, tmp_path):
    def entries():
        return {path: path.read_bytes() for path in tmp_path.glob("cache/gpufarm/*.code")}

    def compilers(**changes):
        spec = kernel_spec(tmp_path, defines={"FACTOR": [2, 3]}, **changes)
        trace = "strace", "-f", "--seccomp-bpf", "-etrace=execve", f"-o{tmp_path}/trace"
        run(*trace, BIN / "gpufarm", "run", spec, env={**env, "ASAN_OPTIONS": "detect_leaks=0"})
        return (tmp_path / "trace").read_text().count('/gpufarm-compiler", [')

    at_first = compilers()
    assert compilers(block=128, name="other") == at_first - 2
    whole = entries()
    for path, content in whole.items():
        path.write_bytes(content[:-100])
    assert compilers() == at_first and entries() == whole


def test_the_cache_does_not_hide_a_toolkits_new_headers(env, tmp_path):
    home = tmp_path / "toolkit"
    write(home, {"include/cooperative_groups.h": "", "include/cccl/cuda/std/version": ""})
    (home / "lib").mkdir()
    for pattern in "libnvrtc.so.??", "libnvrtc-builtins.so.??.?":
        for library in Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")).glob(f"lib*/{pattern}"):
            shutil.copy(library, home / "lib")
    if not list(home.glob("lib/*")):
        pytest.skip("NVRTC is not in a Toolkit's folder")
    spec = kernel_spec(tmp_path, "#include <cuda/std/version>\n" + SOURCE)
    said({**env, "CUDA_HOME": str(home)}, spec, 0)
    write(home, {"next": "#error the new release"})
    (home / "next").rename(home / "include/cccl/cuda/std/version")
    assert "the new release" in said({**env, "CUDA_HOME": str(home)}, spec)
    shutil.rmtree(home)


def test_a_kernel_runs_where_there_can_be_no_cache(env, tmp_path):
    spec = kernel_spec(tmp_path)
    said({**env, "XDG_CACHE_HOME": str(spec)}, spec, 0)


def test_a_variant_that_does_not_compile_is_skipped_unless_all_are(env, tmp_path):
    source = 'static_assert(FACTOR % 2, "it should be odd");\n' + SOURCE
    some = results(env, kernel_spec(tmp_path, source, defines={"FACTOR": [2, 3, 4]}))
    assert [result["status"] for result in some] == ["unsupported", "measured", "unsupported"]
    assert "scale.cu:1:" in some[0]["reason"] and "should be odd" in some[0]["reason"]
    assert "2 failed" in said(env, kernel_spec(tmp_path, source, defines={"FACTOR": [2, 4]}))


def test_a_define_that_the_source_overrides_or_declares_is_told(env, tmp_path):
    def reasons(source, **defines):
        spec = kernel_spec(tmp_path, source, defines=defines)
        return [result.get("reason") for result in results(env, spec)]

    [same, other] = reasons("#define FACTOR 2\n" + SOURCE, FACTOR=[2, 3])
    assert not same and "#define FACTOR overrides the spec's; put it under #ifndef" in other
    polite = "#ifndef FACTOR\n#define FACTOR 2\n#endif\n#define ASYNC 1, 2\n" + SOURCE + "#undef M"
    assert reasons(polite, FACTOR=3, COPY="ASYNC", M=1, T="unsigned  int") == [None]
    spec = kernel_spec(tmp_path, "template <int FACTOR>\n" + SOURCE, kernel="scale<FACTOR>")
    assert "FACTOR is a define, and so a macro" in said(env, spec)


WITH_MAIN = r"""#include <cuda_runtime.h>
#include <iostream>
#include <type_traits>
#include <vector>
#include <sys/time.h>
#include "timer.h"
using namespace std;
using std::vector;
#define CHECK(call) do { \
        if (call) complain(#call " }"); \
    } while (0)
static vector<float> expected(1'000), in{1, 2};
namespace mine {
constexpr int width() { return 1; }
template <class T> struct Traits { static constexpr int times = 1; };
template <> struct Traits<float> { static constexpr int times = FACTOR; };
struct __align__(8) Pair { float a, b; };
std::ostream &operator<<(std::ostream &to, Pair pair) { return to << pair.a << '}'; }
}
static void complain(const char *what) { cerr << what << R"(")" << endl; exit(1); }
template <class T, int N> void fill(vector<T> &all) { for (T &one : all) one = rand() % N; }
typedef struct tag { float x; } Box; typedef struct { int n; } Count;
float unmarked(float x) { return x * mine::Traits<float>::times; }
extern "C" {
__global__ void scale(float *out, const float *data, int n) /* { */
{
    static_assert(is_same_v<decltype(n), int> && mine::Traits<float>::times == 2);
    out[threadIdx.x] = unmarked(Box{data[Count{n}.n * mine::width()]}.x) + SLIP;
}
}
int main(int argc, char **argv)
{
#ifdef VERBOSE
    cout << "starting";
#endif
    Timer timer;
    fill<float, 3>(expected);
    float *out;
    CHECK(cudaMalloc(&out, 4096));
    scale<<<1, 32>>>(out, out, 1);
}
"""
TIMER = "#include <chrono>\nclass Timer { std::chrono::steady_clock::time_point start; };\n"


def test_a_file_with_a_main_is_taken_as_it_is(env, tmp_path):
    write(tmp_path, {"timer.h": TIMER})
    files = dict(file=["scale.cu", "timer.h"])
    [result] = results(env, kernel_spec(tmp_path, WITH_MAIN.replace("SLIP", "1"), **files))
    assert result["facts"]["sass_global_stores"] == 1
    errors = re.findall(r"\S+ error.*", said(env, kernel_spec(tmp_path, WITH_MAIN, **files)))
    assert errors == ['scale.cu:28: error: identifier "SLIP" is undefined']


@pytest.fixture(scope="module")
def binaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binaries")
    others = "template <int> __global__ void two() {}\n" + "".join(
        f"template __global__ void two<{n}>();\n" for n in (1, 2)
    )
    (folder / "a.cu").write_text(SOURCE.replace("FACTOR", "2") + others)
    run(NVCC, "-ptx", "-arch=sm_80", "-o", folder / "80.ptx", folder / "a.cu")
    for arch in 80, 90:
        run(NVCC, "-cubin", f"-arch=sm_{arch}", "-o", folder / f"{arch}.cubin", folder / "80.ptx")
    (folder / "cut.cubin").write_bytes((folder / "90.cubin").read_bytes()[:-400])
    (folder / "text.cubin").write_text(SOURCE)
    (folder / "empty.ptx").write_text("")
    (folder / "wrong.ptx").write_text((folder / "80.ptx").read_text().replace("ret;", "slip;", 1))
    return folder


def binary_spec(folder, binaries, *names, **changes):
    files = [str(binaries / name) for name in names]
    return kernel_spec(folder, **{"file": files, "defines": None, **changes})


def test_the_binary_that_suits_the_card_is_taken(env, tmp_path, binaries):
    [result] = results(env, binary_spec(tmp_path, binaries, "80.ptx", "80.cubin", "90.cubin"))
    gpufarm("show", tmp_path / "out.jsonl", "--cubin", tmp_path / "kept")
    assert (tmp_path / "kept").read_bytes() == (binaries / "90.cubin").read_bytes()
    assert result["facts"]["sass_global_loads"] == 1
    spec = binary_spec(tmp_path, binaries, "80.ptx", options="--maxrregcount=32")
    assert results(env, spec)[0]["status"] == "measured"
    [result] = results(env, binary_spec(tmp_path, binaries, "80.cubin", "80.ptx"))
    assert result["facts"]["sass_global_loads"] == 1 and "registers" in str(result["code"]["log"])
    [result] = results(env, binary_spec(tmp_path, binaries, "80.cubin"))
    assert result["reason"] == "80.cubin is for sm_80, and the card is sm_90"


@pytest.mark.parametrize(
    "name, changes, status, words",
    [
        ("cut.cubin", {}, 1, "cut.cubin: the cubin is cut short"),
        ("text.cubin", {}, 1, "it is not a cubin"),
        ("empty.ptx", {}, 1, "it is not PTX"),
        ("wrong.ptx", {}, 1, "slip"),
        ("90.cubin", {"kernel": "scael"}, 1, "_Z5scalePfPKfi"),
        ("90.cubin", {"kernel": "two"}, 1, "more than one kernel is named two"),
        ("90.cubin", {"defines": {"A": 1}}, 2, "compiled already"),
        ("90.cubin", {"options": "--use_fast_math"}, 2, "a cubin none"),
    ],
)
def test_a_binary_that_will_not_do_is_refused(
    env, tmp_path, binaries, name, changes, status, words
):
    assert words in said(env, binary_spec(tmp_path, binaries, name, **changes), status)


KINDS = {
    "global_loads": "LDG",
    "global_stores": "STG",
    "local_loads": "LDL",
    "local_stores": "STL",
    "shared_loads": "LDS|LDSM",
    "shared_stores": "STS|STSM",
    "generic": "LD|ST",
    "atomics": "ATOM[GS]?|REDG?",
    "cp_async": "LDGSTS",
    "tma": "UTMA(LDG|STG|REDG|PF)|UBLK(CP|RED|PF)",
    "instructions": "(?!NOP).*",
}


@needs_nvdisasm
@pytest.mark.parametrize("arch", [70, 75, 80, 86, 89, 90, 100, 120])
def test_the_counts_are_the_disassemblers(tmp_path, arch):
    lines = (ROOT / "tests/support/every_access.cu").read_text().splitlines()
    files = [dict(name="a.cu", lines=lines)]
    args = [dict(name="a", role="OUTPUT", type="float", value="0", count="1")] * 2
    kernel = dict(method="1", name="a", entry="every_access", files=files, args=args)
    job = compiler_pb2.Compilation(cuda_major=99, kernel=kernel, arch=arch)
    compiled = compiler_pb2.Compiled.FromString(ask("gpufarm-compiler", job))
    if compiled.status == compiled.UNSUPPORTED:
        pytest.skip(compiled.reason)
    assert compiled.cubin, compiled.reason
    (tmp_path / "a.cubin").write_bytes(compiled.cubin)
    listing = run(NVDISASM, "--print-code", tmp_path / "a.cubin").stdout
    names = collections.Counter(re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?:@\S+ )?(\w+)", listing))
    expected = {
        f"sass_{kind}": sum(count for name, count in names.items() if re.fullmatch(pattern, name))
        for kind, pattern in KINDS.items()
    }
    assert {count.name: count.integer for count in compiled.instructions} == expected
    assert arch < 90 or all(expected.values())


def test_the_manual_shows_why_the_tiles_differ(env, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    [commands] = blocks("kernels.md", "sh", "Read the machine code")
    printed = run(
        "sh", "-ec", commands, cwd=tmp_path, env={**env, "PATH": f"{BIN}:{PATH_WITH_CUDA}"}
    )
    assert re.search(r"cp_async 0 -> \d", printed.stdout + printed.stderr)
    plain, fast = json.loads(gpufarm("show", tmp_path / "tiles.jsonl", "--format=json").stdout)
    assert plain["facts"]["sass_cp_async"] == fast["facts"]["sass_global_loads"] == 0
    assert plain["facts"]["sass_global_loads"] > 0 and fast["facts"]["sass_cp_async"] > 0
