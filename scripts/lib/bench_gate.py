"""How often `gpufarm gate` is right at its limit of 3%, on this machine's first GPU: for a kernel
that is unchanged, one that does 5% more work, and that pair the other way round."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

# Each does WORK percent of its work, and its output stays the same.
KERNELS = {
    "memory": (
        """__global__ void work(float4 *out, const float4 *in, unsigned n) {
            unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n / 100 * WORK) out[i % n] = in[i % n];
        }""",
        {"n": 256 * 100 * 1024, "floats": "4 * n", "grid": "n / block / 100 * WORK"},
    ),
    "arithmetic": (
        """__global__ void work(float *out, const float *in, unsigned n) {
            unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
            float x = 0, a = in[i];
            #pragma unroll 20
            for (int step = 0; step < 40 * WORK; step++) x = 0.5f * x + a;
            out[i] = x;
        }""",
        {"n": 1 << 21, "floats": "n", "grid": "n / block"},
    ),
}
# The work of the base and of the candidate, and the right exit status.
CASES = {"unchanged": (100, 100, 0), "5% slower": (100, 105, 3), "reversed": (105, 100, 0)}


class Trial(NamedTuple):
    kernel: str
    status: int
    seconds: float
    rows: list[dict[str, Any]]


def write_spec(folder: Path, kernel: str, work: int) -> Path:
    source, sizes = KERNELS[kernel]
    entry = {
        "kernel": "work",
        "source": source.replace("WORK", str(work)),
        "params": {"n": sizes["n"]},
        "block": 256,
        "grid": str(sizes["grid"]).replace("WORK", str(work)),
        "args": {
            "out": {"output": "float", "count": sizes["floats"]},
            "in": {"input": "float", "count": sizes["floats"]},
            "n": {"scalar": "unsigned", "value": "n"},
        },
    }
    path = folder / f"{kernel}-{work}.json"
    path.write_text(json.dumps({"experiments": [entry]}))
    return path


def try_gate(folder: Path, kernel: str, case: str, options: list[str]) -> Trial:
    specs = [str(write_spec(folder, kernel, work)) for work in CASES[case][:2]]
    command = ["gpufarm", "gate", *specs, "--spread=any", "--format=json", *options]
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    rows = json.loads(done.stdout or "[]")
    if not rows or any(row["output"] != "agrees" for row in rows):
        sys.exit(done.stdout + done.stderr)
    if done.returncode != CASES[case][2]:
        print(f"{case}, {kernel}: exit {done.returncode}\n{done.stdout}", file=sys.stderr)
    return Trial(kernel, done.returncode, time.monotonic() - start, rows)


def describe_changes(trials: list[Trial], kernel: str) -> str:
    rows = [row for trial in trials if trial.kernel == kernel for row in trial.rows]
    changes = [100 * (row["ratio"] - 1) for row in rows if row["metric"] == "time"]
    return f"{min(changes):+.1f}% to {max(changes):+.1f}%" if changes else ""


def report(results: dict[str, list[Trial]]) -> bool:
    print(next(iter(results.values()))[0].rows[0]["model"])
    print("| Candidate | Right |", " | ".join(KERNELS), "| Most rounds | Median time |")
    all_right = True
    for case, trials in results.items():
        right = sum(trial.status == CASES[case][2] for trial in trials)
        all_right &= right == len(trials)
        changes = " | ".join(describe_changes(trials, kernel) for kernel in KERNELS)
        rounds = max(trial.rows[0]["runs"] for trial in trials)
        seconds = statistics.median(trial.seconds for trial in trials)
        print(f"| {case} | {right} of {len(trials)} | {changes} | {rounds} | {seconds:.1f} s |")
    return all_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20, help="of each case")
    parser.add_argument("--case", action="append", choices=CASES, help="only these")
    parser.add_argument("--seconds", type=float, default=3600, help="start no trial after this")
    parser.add_argument("--farm", action="store_true", help="measure on your farm, and not here")
    args = parser.parse_args()
    results: dict[str, list[Trial]] = {case: [] for case in args.case or CASES}
    deadline = time.monotonic() + args.seconds
    with tempfile.TemporaryDirectory() as folder:
        for number in range(args.trials):
            kernel = list(KERNELS)[number % len(KERNELS)]
            for case, trials in results.items():
                trials.append(
                    try_gate(Path(folder), kernel, case, [] if args.farm else ["--local"])
                )
            if time.monotonic() > deadline:
                break
    sys.exit(not report(results))


if __name__ == "__main__":
    main()
