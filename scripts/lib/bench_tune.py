"""`gpufarm tune` with a budget on this machine's first GPU, beside an exhaustive sweep of the same
space and beside Kernel Tuner. Each pick is judged by its time in the exhaustive sweep."""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/kernels/matmul.yaml"
TUNED = "BM", "BN", "BK", "TM", "TN", "PAD"

Variant = tuple[int, ...]


class Search(NamedTuple):
    seconds: float
    times_us: dict[Variant, float]
    dropped: int = 0

    def pick(self) -> Variant:
        return min(self.times_us, key=self.times_us.__getitem__)


def variant_of(params: dict[str, Any]) -> Variant:
    return tuple(params[name] for name in TUNED)


def gpufarm_tune(size: int, budget: str, cache: Path, kept: Path) -> Search:
    command = ["gpufarm", "tune", str(EXAMPLE), "--spread=any", "--format=json"]
    command += [f"--param=n={size}", f"--budget={budget}", f"--output={kept}"]
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache)}
    start = time.monotonic()
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    seconds = time.monotonic() - start
    if done.returncode != 0:
        sys.exit(done.returncode)
    rows = json.loads(done.stdout)
    times_us = {variant_of(row["params"]): row["value"] for row in rows}
    return Search(seconds, times_us, sum(row["dropped"] for row in rows))


def kernel_tuner(size: int, space: Search, strategy: str) -> Search:
    """With its defaults, and without checking any output. Python's imports are not timed."""
    numpy, tuner = (importlib.import_module(name) for name in ("numpy", "kernel_tuner"))
    matrices = list(numpy.random.default_rng(1).random((3, size, size), dtype=numpy.float32))
    values = {name: sorted(set(taken)) for name, taken in zip(TUNED, zip(*space.times_us))}
    start = time.monotonic()
    results, _ = tuner.tune_kernel(
        "matmul",
        EXAMPLE.with_suffix(".cu").read_text(),
        (size, size),
        [*matrices, numpy.int32(size)],
        {**values, "block_size_x": [128, 256, 512, 1024]},
        grid_div_x=["BN"],
        grid_div_y=["BM"],
        restrictions=["block_size_x * TM * TN == BM * BN"],
        compiler_options=["--std=c++17"],
        lang="CUPY",
        strategy=strategy,
        quiet=True,
    )
    timed = [result for result in results if isinstance(result["time"], float)]
    times_us = {variant_of(result): 1e3 * result["time"] for result in timed}
    return Search(time.monotonic() - start, times_us)


def report(name: str, search: Search, exhaustive: Search) -> None:
    best_us = exhaustive.times_us[exhaustive.pick()]
    loss = exhaustive.times_us[search.pick()] / best_us - 1
    print(
        f"{name:<42} {search.seconds:6.1f} s {search.seconds / exhaustive.seconds:5.2f}x"
        f" {len(search.times_us):4} timed {search.dropped:4} dropped"
        f"  picks {search.pick()} at {search.times_us[search.pick()]:.1f} us: {loss:+.2%}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench tune", description=__doc__)
    parser.add_argument("--size", type=int, default=4096, help="of the matrices")
    parser.add_argument(
        "--cached-size",
        type=int,
        action="append",
        default=[],
        metavar="SIZE",
        help="also compare both at this size, with all variants compiled",
    )
    parser.add_argument(
        "--kernel-tuner",
        action="append",
        default=[],
        metavar="STRATEGY",
        help="also run it, as with brute_force; it must be installed",
    )
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the result files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def tune(size: int, budget: str, cache: str, name: str) -> Search:
            kept = (options.keep or folder) / f"{name}-{size}.jsonl"
            return gpufarm_tune(size, budget, folder / cache, kept)

        size = options.size
        exhaustive = tune(size, "none", "first", "exhaustive")
        report(f"n={size}, exhaustive", exhaustive, exhaustive)
        report(f"n={size}, with a budget", tune(size, "10m", "second", "budget"), exhaustive)
        report("  again, from the cache", tune(size, "10m", "second", "again"), exhaustive)
        for other in options.cached_size:
            cached = tune(other, "none", "second", "cached-exhaustive")
            report(f"n={other}, exhaustive, from the cache", cached, cached)
            report("  with a budget", tune(other, "10m", "second", "cached-budget"), cached)
        for strategy in options.kernel_tuner:
            os.environ["CUPY_CACHE_DIR"] = str(folder / strategy)
            search = kernel_tuner(size, exhaustive, strategy)
            report(f"n={size}, Kernel Tuner, {strategy}", search, exhaustive)


if __name__ == "__main__":
    main()
