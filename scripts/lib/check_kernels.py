"""Users' kernels, through a farm on this machine's first GPU."""

import shutil
import struct
import tempfile
import time
from pathlib import Path
from typing import Any

from checked_farm import Farm, check, private_farm

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES, CASES = ROOT / "examples/kernels", ROOT / "tests/gpu/kernels"


def submit(farm: Farm, spec: Path, *options: str) -> Any:
    return farm.json("submit", str(spec), "--wait", *options)


def reasons(entries: list[dict[str, Any]]) -> str:
    return "; ".join(entry["reason"] for entry in entries)


def values(farm: Farm, job: dict[str, Any], metric: str) -> list[float]:
    return [row["value"] for row in farm.results(job) if row["metric"] == metric]


def check_examples(farm: Farm) -> None:
    jobs = {}
    for name, param in ("indexing", "INDEX"), ("tiles", "COPY"), ("unstored", "STORE"):
        job = jobs[name] = submit(farm, EXAMPLES / f"{name}.yaml")
        check(job["state"] == "done", f"the example {name} is done")
        print(farm.run("results", f"--job={job['id']}"))
        print(farm.run("compare", f"--job={job['id']}", f"--by=param:{param}", "--metric=time"))
    constant, run_time = values(farm, jobs["indexing"], "local_bytes")[:2]
    check(constant == 0 < run_time, "only the run-time index takes local memory")
    check(not jobs["indexing"]["warnings"] + jobs["tiles"]["warnings"], "two draw no warning")
    [warning] = jobs["unstored"]["warnings"]
    check(warning["example"]["STORE"] == 0 and "wrote none" in warning["reason"], "the third does")


def check_copy(farm: Farm) -> None:
    job = submit(farm, CASES / "copy.yaml")
    built_in, warm = values(farm, job, "bandwidth")
    [cold] = values(farm, job, "cold_bandwidth")
    check(
        max(abs(warm / built_in - 1), abs(cold / built_in - 1)) < 0.005,
        f"a copy gives {warm} GB/s, and {cold} cold, beside the built-in {built_in}",
    )


def check_guards(farm: Farm) -> None:
    job = submit(farm, CASES / "elements.yaml")
    check(job["state"] == "done" and not job["warnings"], "fills, scalars and shapes arrive")
    job = submit(farm, CASES / "wrong.yaml")
    said = reasons(job["unmeasured"])
    check(
        (job["measured"], job["failed"]) == (2, 1) and "out[777] is 5, and 3 in the" in said,
        "a small error passes the tolerance, and a large one is found",
    )
    said = reasons(submit(farm, CASES / "boast.yaml")["warnings"])
    check("pin rate" in said and "operations a second" in said, "beating physics draws warnings")


def write_npy(path: Path, numbers: list[float]) -> None:
    header = repr({"descr": "<f8", "fortran_order": False, "shape": (len(numbers),)}).encode()
    elements = struct.pack(f"<{len(numbers)}d", *numbers)
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + elements)


def check_arguments(farm: Farm) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_npy(Path(folder, "squares.npy"), [i * i for i in range(1024)])
        write_npy(Path(folder, "sums.npy"), [2 * i * i + 134.25 for i in range(512)])
        job = submit(farm, Path(shutil.copy(CASES / "arguments.yaml", folder)))
    check(
        job["measured"] == 3 and not job["warnings"],
        f"fp8, structs, .npy files and tensor maps arrive {reasons(job['unmeasured'])}",
    )


def check_launches(farm: Farm) -> None:
    job = submit(farm, EXAMPLES / "multicast.yaml")
    check(job["measured"] == 3, f"the example multicast is right {reasons(job['unmeasured'])}")
    print(farm.run("compare", f"--job={job['id']}", "--by=param:CLUSTER", "--metric=rate"))
    job = submit(farm, CASES / "launches.yaml")
    check(
        (job["state"], job["measured"]) == ("done", 7),
        f"what fits is right, and the rest is skipped: {reasons(job['unmeasured'])}",
    )


def check_faults(farm: Farm) -> None:
    before = farm.figures()
    job = submit(farm, CASES / "trap.yaml")
    check((job["measured"], job["failed"]) == (2, 1), "of three points, the one that traps fails")
    farm.check_as_before(before)
    start = time.monotonic()
    job = submit(farm, CASES / "slow.yaml", "--deadline=4s")
    took = time.monotonic() - start
    check("deadline" in job["tasks"][0]["error"], f"a kernel of 8 s is stopped after {took:.1f} s")
    farm.check_as_before(before)


if __name__ == "__main__":
    with private_farm("--allow-kernels") as opened:
        for part in (
            check_examples,
            check_copy,
            check_guards,
            check_arguments,
            check_launches,
            check_faults,
        ):
            part(opened)
