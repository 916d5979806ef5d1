"""Reads the machine code of every architecture, to see that each kernel is what it claims."""

import functools
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.programs import BUILD, ROOT, gpufarm
from support.stand_in_gpus import StandInGpus
from support.tools import PATH_WITH_CUDA

KERNELS = BUILD / "kernels"
CUOBJDUMP = shutil.which("cuobjdump", path=PATH_WITH_CUDA)
SOURCES = [
    f"{family}_{name}"
    for family, name in re.findall(
        r"^GPU_BENCHMARK\((\w+), (\w+)\)", (ROOT / "kernels/benchmarks.def").read_text(), re.M
    )
]

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not CUOBJDUMP, reason="cuobjdump is not installed"),
]


class Code:
    """A stretch of instructions, as (address, text) with any predicate taken off."""

    def __init__(self, label, instructions):
        self.label = label
        self.instructions = instructions

    def __repr__(self):
        return self.label

    def find(self, pattern):
        return [text for _, text in self.instructions if re.match(pattern, text)]

    def count(self, pattern):
        return len(self.find(pattern))

    def timed(self):
        """The stretches from one reading of the cycle counter to the next."""
        marks = [i for i, (_, text) in enumerate(self.instructions) if "SR_CLOCKLO" in text]
        return [Code(self.label, self.instructions[a:b]) for a, b in zip(marks, marks[1:])]

    def timed_with(self, pattern):
        """The timed stretch that has the most of these instructions."""
        return max(self.timed(), key=lambda stretch: stretch.count(pattern))

    def loops(self):
        jumps = [
            (int(match[1], 16), address)
            for address, text in self.instructions
            if (match := re.match(r"BRA.*\b0x([0-9a-f]+)$", text))
        ]
        return [
            Code(self.label, [line for line in self.instructions if start <= line[0] <= end])
            for start, end in jumps
            if start < end
        ]


def configured_architectures():
    cache = (BUILD / "CMakeCache.txt").read_text()
    listed = re.search(r"^GPUFARM_CUDA_ARCHITECTURES:\w+=(.+)", cache, re.M)[1]
    return {int(arch) for arch in listed.split(";")}


def dump(option, source):
    return subprocess.run(
        [CUOBJDUMP, option, KERNELS / f"{source}.fatbin"],
        env={**os.environ, "PATH": PATH_WITH_CUDA},
        check=True,
        capture_output=True,
        text=True,
    ).stdout


@functools.cache
def listings():
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(SOURCES, pool.map(functools.partial(dump, "-sass"), SOURCES)))


@functools.cache
def disassemble(source):
    found = []
    for section in listings()[source].split("code for sm_")[1:]:
        arch = int(re.match(r"\d+", section)[0])
        for function in section.split("Function : ")[1:]:
            name = function.split()[0]
            lines = re.findall(r"/\*([0-9a-f]{4,})\*/ +(?:@!?U?P\w+ +)?(.*?) *;", function)
            instructions = [(int(address, 16), text) for address, text in lines]
            found.append((arch, name, Code(f"{source}: {name} on sm_{arch}", instructions)))
    return found


def kernels(source, pattern=".*", since=0):
    """(arch, the pattern's groups..., code) for each kernel whose name matches."""
    chosen = [
        (arch, *(int(part) if part.isdigit() else part for part in match.groups()), code)
        for arch, name, code in disassemble(source)
        if arch >= since and (match := re.fullmatch(pattern, name))
    ]
    assert chosen, f"{source} has no kernel like {pattern}"
    return chosen


def of_width(opcode, width):
    """Matches that instruction when it moves so many bytes a lane."""
    bits = {4: r"(?!\S*\.(64|128)\b)", 8: r"\S*\.64\b", 16: r"\S*\.128\b"}[width]
    return rf"{opcode}\b{bits}"


def is_pure_chain(loop, load):
    """Each load's address is what the load before it brought, with nothing in between."""
    loads = loop.find(load)
    targets = [re.search(r" (R\d+),", text)[1] for text in loads]
    addresses = [re.search(r"\[(R\d+)(\.64)?\]$", text) for text in loads]
    return len(loads) == 32 and [found and found[1] for found in addresses[1:]] == targets[:-1]


LOCAL = r"(LDL|STL)\b"
ASYNC_COPY = r"(LDGSTS|UBLKCP|UTMALDG)\b"


@pytest.mark.parametrize("source", SOURCES)
def test_native_code_for_each_architecture_and_ptx_for_later_ones(source):
    native = {int(arch) for arch in re.findall(r"sm_(\d+)\.cubin", dump("-lelf", source))}
    assert native >= configured_architectures() - {70}, "only sm_70 depends on the Toolkit"
    assert "sm_90.ptx" in dump("-lptx", source)


def test_by_default_each_card_that_is_too_old_for_the_ptx_has_native_code():
    cmake = (ROOT / "cmake/Cuda.cmake").read_text()
    default = re.search(r'set\(GPUFARM_CUDA_ARCHITECTURES "(.*?)"', cmake)[1].split(";")
    assert {"70", "75", "80", "86", "87", "89"} <= set(default)


@pytest.mark.parametrize("source", [name for name in SOURCES if "local" not in name])
def test_nothing_strays_into_local_memory(source):
    # What checks a product is not timed.
    for _, code in kernels(source, "(?!recompute_).*"):
        assert code.count(LOCAL) == 0, code


@pytest.mark.parametrize(
    "source, load",
    [
        ("latency_global", r"LDG\b"),
        ("latency_shared", r"LDS\b"),
        ("latency_constant", r"LDC R\d+, c\[0x3\]"),
        ("latency_local", r"LDL\b"),
    ],
)
def test_latency_is_a_chain_of_loads_between_the_clock_readings(source, load):
    for _, code in kernels(source, "chase.*"):
        assert any(is_pure_chain(loop, load) for loop in code.timed_with(load).loops()), code


def test_cache_operators_become_different_loads():
    forms = {}
    for arch, operator, code in kernels("latency_global", r"chase_(\w+)"):
        opcodes = {text.split()[0] for text in code.timed_with("LDG").find("LDG")}
        assert len(opcodes) == 1, code
        forms.setdefault(arch, {})[operator] = opcodes.pop()
    for by_operator in forms.values():
        assert len(set(by_operator.values())) == 5, by_operator
        assert "STRONG.GPU" in by_operator["cg"] and "CONSTANT" in by_operator["nc"]


def test_cluster_loads_are_timed_and_can_leave_the_block():
    for _, code in kernels("latency_cluster", since=90):
        assert code.timed_with(r"LD\b").count(r"LD\b") == 32, code
        assert code.count("UCGABAR_WAIT") == 2, code


def test_each_hop_of_the_sm_map_has_its_own_clock_reading():
    for _, code in kernels("latency_sm", "time_hops"):
        (loop,) = [loop for loop in code.loops() if loop.count("LDG")]
        order = [text[:3] for text in loop.find(r"LDG|CS2R.*SR_CLOCKLO")]
        assert order == ["LDG", "CS2"], code


def test_alu_chains_are_as_many_as_claimed():
    for _, chains, code in kernels("hiding_alu", r"chains_(\d+)"):
        fmas = code.timed_with("FFMA").find("FFMA")
        assert len(fmas) == 512, code
        waiting = []  # the register in which each chain stands
        for text in fmas:
            target, *sources = re.findall(r"\bR\d+", text)
            waiting = [register for register in waiting if register not in sources] + [target]
        assert len(waiting) == chains, code


def test_loads_in_flight_are_as_many_and_as_wide_as_claimed():
    for _, width, loads, code in kernels("hiding_memory", r"read_(\d+)_(\d+)"):
        loops = [loop for loop in code.timed_with("LDG").loops() if loop.count("LDG")]
        assert loops, code
        for loop in loops:
            assert loop.count("LDG") == loop.count(of_width("LDG", width)) == loads, code
            in_flight = set()
            for _, text in loop.instructions:
                registers = re.findall(r"\bR\d+", text)
                if text.startswith("LDG"):
                    in_flight.add(registers[0])
                elif in_flight & set(registers[1:]):
                    break
            assert len(in_flight) == loads, code


def test_only_the_barrier_variants_have_barriers_in_their_loop():
    for _, sync, code in kernels("hiding_blocks", r"(none|barrier)_.*"):
        (loop,) = [loop for loop in code.loops() if loop.count("LDG")]
        assert loop.count("BAR") == (2 if sync == "barrier" else 0), code


def test_overlapped_loads_and_their_arithmetic_are_timed():
    for _, loads, fmas, code in kernels("overlap_load", r"steps_[a-z]+_(\d+)_(\w+)"):
        lap = code.timed_with("LDG")
        assert (lap.count("LDG"), lap.count("FFMA")) == (
            loads,
            32 if fmas == "looped" else fmas,
        ), code
    for _, loads, code in kernels("overlap_load", r"stalls_[a-z]+_(\d+)_looped"):
        issue = code.timed_with("LDG")
        assert (issue.count("LDG"), issue.count("FFMA|STS")) == (loads, 0), code


def test_store_bursts_hold_what_their_mode_says():
    for _, mode, width, stores, code in kernels("overlap_store", r"(\w+)_(\d)_(\d+)"):
        burst = next(stretch for stretch in code.timed() if stretch.count("STG"))
        assert burst.count(of_width("STG", width)) == stores, code
        assert burst.count("MEMBAR") == (stores if mode == "fenced" else 0), code
        assert burst.count("LDG") == (stores if mode == "read_back" else 0), code
        # The compiler does the first addition ahead of time, into a second register.
        sources = {re.search(r"(R\d+)\S*$", text)[1] for text in burst.find("STG")[1:]}
        if mode in ("plain", "reuse"):
            assert len(sources) <= 1, code


def test_arithmetic_goes_only_when_its_result_is_dropped():
    for _, variant, code in kernels("overlap_dead_code", r"(\w+)"):
        assert code.count("FFMA") == 0 if variant == "dropped" else code.count("FFMA") > 128, code


COPIES = [
    ("plain|prefetch", 0, of_width("LDG", 16)),
    ("cp_async_4", 80, of_width("LDGSTS", 4)),
    ("cp_async_16", 80, r"LDGSTS\.E\.BYPASS\.128"),
    ("bulk", 90, "UBLKCP"),
    ("tensor", 90, "UTMALDG"),
]


@pytest.mark.parametrize(
    "source, mechanism, since, instruction",
    [(source, *copy) for source in ("async_pipeline", "async_latency") for copy in COPIES]
    + [("async_pipeline", "cp_async_8", 80, of_width("LDGSTS", 8))],
)
def test_each_mechanism_copies_with_its_own_instruction(source, mechanism, since, instruction):
    for _, code in kernels(source, rf"(?:{mechanism})_\d+", since):
        assert code.timed_with(instruction).count(instruction) > 0, code
        assert code.count(ASYNC_COPY) == (code.count(instruction) if since else 0), code
        assert code.count(r"CALL\.ABS") == 0, code  # a routine from outside the kernel


@pytest.mark.parametrize("mechanism, since, instruction", [("cp_async", 80, "LDGSTS"), COPIES[3]])
def test_producers_copy_with_their_own_instruction(mechanism, since, instruction):
    for _, code in kernels("async_producer", rf"\w+_{mechanism}_\d+_\d+", since):
        assert code.count(ASYNC_COPY) == code.count(instruction) > 0, code


def test_the_instruction_read_from_ptx_is_the_one_in_the_machine_code():
    becomes = {
        "cp.async.bulk": "UBLKCP",
        "cp.async.cg": r"LDGSTS\S*BYPASS",
        "cp.async.ca": r"LDGSTS(?!\S*BYPASS)",
    }
    for arch, name, code in kernels("async_issue", "(.*)"):
        generation = max(first for first in (70, 75, 80, 90) if first <= arch)
        ptx = (KERNELS / f"async_issue_{generation}.ptx").read_text()
        body = ptx.split(f".entry {name}(")[1].split(".entry ")[0]
        named = next((becomes[copy] for copy in becomes if copy in body), None)
        assert code.count(ASYNC_COPY) == (code.count(named) if named else 0), code
        assert code.timed_with(named or "STS").count(named or "STS") > 0, code


def test_the_instruction_that_async_issue_reports_is_all_that_the_machine_code_has(tmp_path):
    gpus, path = StandInGpus(tmp_path / "gpus", 1), tmp_path / "results.jsonl"
    forms = {}
    for arch, name, code in kernels("async_issue", "(.*)", since=90):
        forms.setdefault(arch, {})[name] = code
    for arch, by_name in forms.items():
        gpus.set(gpus.cards[0], arch=arch)
        # No point fits the stand-in, but each has its facts.
        env = {**gpus.env, "CUDA_VISIBLE_DEVICES": "0"}
        gpufarm("run", "async.issue", "-o", path, env=env)
        lines = map(json.loads, path.read_text().splitlines())
        for result in (line["result"] for line in lines if "result" in line):
            code = by_name.pop("{issuer}_{completion}_{alignment}".format(**result["params"]))
            said = result["facts"]["instruction"]
            assert ("driver routine" in said) == (code.count(r"CALL\.ABS") > 0), code
            assert said.startswith("cp.async.bulk") == (code.count("UBLKCP") > 0), code
        assert not by_name


def test_arrays_live_where_their_home_says():
    accesses = {
        "local": ("LDL", "STL"),
        "shared": ("LDS", "STS"),
        "interleaved": ("LDG", "STG"),
        "contiguous": ("LDG", "STG"),
    }
    for _, home, code in kernels("local_array", r"([a-z]+)_.*"):
        loop = max(code.timed_with("FFMA").loops(), key=lambda loop: loop.count("FFMA"))
        assert loop.count("FFMA") >= 4 and code.count("UFFMA") == 0, code
        assert (code.count(LOCAL) > 0) == (home == "local"), code
        if home == "registers":
            assert loop.count(r"(LD|ST)[GSL]?\b") == 0, code
        else:
            load, store = accesses[home]
            assert loop.count(rf"{load}\b") == loop.count(rf"{store}\b") >= 4, code


def test_values_spill_when_they_cannot_fit_and_not_when_they_easily_can():
    for _, values, cap, code in kernels("local_spill", r"live_(\d+)_cap_(\d+)"):
        spills = code.timed_with("FFMA").count(LOCAL)
        if values > cap:
            assert spills > 0, code
        if values + 16 <= cap:
            assert spills == 0, code


def test_each_pattern_is_written_to_memory_and_read_back_from_it():
    for _, step, code in kernels("memory_patterns", r"(write|verify)_\w+"):
        moved = code.count(of_width("STG", 16)), code.count(r"LDG\S*\.128\.STRONG\.GPU")
        assert moved == ((4, 0) if step == "write" else (0, 4)), code


def test_a_product_is_recomputed_away_from_the_tensor_cores():
    for _, code in kernels("compute_gemm", r"recompute_\w+"):
        assert code.count("FFMA") >= 256 and code.count(r"[HQ]G?MMA|UTC\w*MMA") == 0, code


def test_bandwidth_kernels_move_what_they_count():
    for source, width, expected in (
        (
            "bandwidth_dram",
            16,
            {"read_4": (4, 0), "read_8": (8, 0), "write": (0, 1), "copy": (1, 1)},
        ),
        ("bandwidth_stride", 4, {"read": (8, 0), "write": (0, 8)}),
    ):
        for _, name, code in kernels(source, "(.*)"):
            counts = (code.count(of_width("LDG", width)), code.count(of_width("STG", width)))
            assert counts == expected[name], code
    for _, level, width, code in kernels("bandwidth_cache", r"(\w+)_(\d+)"):
        load = of_width("LDS" if level == "shared" else "LDG", width)
        loop = max(code.timed_with(load).loops(), key=lambda loop: loop.count(load))
        assert loop.count(load) == 8, code
        assert loop.count(r"LDG\S*STRONG\.GPU") == (8 if level == "l2" else 0), code
