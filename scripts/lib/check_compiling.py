"""Kernels from CUTLASS, from Triton and from a whole program, on this machine's first GPU."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from checked_farm import Farm, check, private_farm

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES, SWEEP = ROOT / "examples/kernels", ROOT / "tests/gpu/kernels/with_main.yaml"


def submit(farm: Farm, spec: Path) -> Any:
    start = time.monotonic()
    job = farm.json("submit", str(spec), "--wait")
    print(farm.run("results", f"--job={job['id']}"))
    check(job["state"] == "done", f"{spec.name} is done in {time.monotonic() - start:.1f} s")
    return job


def first_id(farm: Farm, job: Any) -> str:
    return str(farm.results(job)[0]["id"])


def checked_facts(farm: Farm, job: Any) -> Any:
    facts = farm.json("show", first_id(farm, job))["facts"]
    check("output" in facts and not job["warnings"], f"its output {facts.get('output')}")
    return facts


def check_cute(farm: Farm, folder: Path, cutlass: Path) -> None:
    for path in EXAMPLES.glob("*_gemm.*"):
        shutil.copy(path, folder)
    (folder / "cutlass").symlink_to(cutlass)
    for _ in "compiled", "cached":
        job = submit(farm, folder / "cute_gemm.yaml")
    check(job["measured"] == 4, "all four tiles are measured")
    check(checked_facts(farm, job)["sass_cp_async"] > 0, "it has cp.async")
    check("HMMA" in farm.run("show", first_id(farm, job)), "`show` has its tensor instructions")


def check_triton(farm: Farm, folder: Path) -> None:
    subprocess.run([sys.executable, EXAMPLES / "triton_softmax.py"], cwd=folder, check=True)
    both = (folder / "softmax.yaml").read_text()
    for kind in "cubin", "ptx":
        spec = folder / f"{kind}.yaml"
        spec.write_text(both.replace("[softmax.cubin, softmax.ptx]", f"softmax.{kind}"))
        job = submit(farm, spec)
        print(checked_facts(farm, job))
        shown = farm.run("show", first_id(farm, job))
        check('triton_softmax.py", line' in shown, "its SASS names the lines of the script")


def check_tiles(farm: Farm) -> None:
    job = submit(farm, EXAMPLES / "tiles.yaml")
    question = "compare", f"--job={job['id']}", "--by=param:COPY", "--metric=time"
    print(farm.run(*question))
    check("cp_async" in farm.run(*question, "--format=json"), "`compare` says what differs")


def sweep(cache: Path, *prefix: str) -> tuple[float, list[float]]:
    """Its seconds, and the time of each variant."""
    start = time.monotonic()
    command = [*prefix, "gpufarm", "run", str(SWEEP), "--format=json"]
    done = subprocess.run(
        command, env={**os.environ, "XDG_CACHE_HOME": str(cache)}, capture_output=True, text=True
    )
    check("63 points measured, 1 unsupported" in done.stderr, done.stderr.splitlines()[-1])
    times = [row["value"] for row in json.loads(done.stdout) if row["metric"] == "time"]
    return time.monotonic() - start, times


def check_sweep(folder: Path) -> None:
    two_cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    alone_s, _ = sweep(folder / "a", "taskset", "--cpu-list", two_cores)
    beside_s, beside = sweep(folder / "b")
    cached_s, cached = sweep(folder / "b")
    print(f"one compiler {alone_s:.1f} s, several {beside_s:.1f} s, cached {cached_s:.1f} s")
    # Two processes may differ throughout. Only the first variants are measured beside compilers.
    ratios = [a / b for a, b in zip(beside, cached, strict=True)]
    first, last = statistics.median(ratios[:16]), statistics.median(ratios[-16:])
    check(
        abs(first / last - 1) < 0.005,
        f"times are {first:.4f} of the cached run's beside compilers, and {last:.4f} after them",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        with private_farm("--allow-kernels") as opened:
            check_triton(opened, Path(name))
            check_cute(opened, Path(name), Path(sys.argv[1]).resolve())
            check_tiles(opened)
        check_sweep(Path(name))
