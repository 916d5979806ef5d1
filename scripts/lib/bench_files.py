"""An export, and its import into an empty farm, at a tenth of the measurements and at all of them.
The ratio is the most that a program's peak memory grew between the two."""

import os
import subprocess
import sys
import time

from load import Farm, conclude, grow, options_of, peak_mib, private_farm, stored, swarm


def transfer(farm: Farm, *command: str) -> dict[str, float]:
    start = time.monotonic()
    # GNU time, since a child of this process would count Python's memory as its own.
    timed = ["time", "--format=%M", "gpufarm", *command]
    done = subprocess.run(timed, env=farm.env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return {
        f"{command[0]}, measurements a second": stored(farm) / (time.monotonic() - start),
        f"{command[0]}, the command's peak, MiB": int(done.stderr.split()[-1]) / 1024,
        f"{command[0]}, the coordinator's peak, MiB": peak_mib(farm.pid("coordinator")),
    }


def trial(farm: Farm, measurements: int) -> dict[str, float]:
    with swarm(farm, 1):
        grow(farm, "full", measurements)
    # Afresh, so that the coordinator's peak is the export's.
    farm.down()
    farm.up("--no-agent")
    file = str(farm.folder / "export.jsonl")
    figures = transfer(farm, "export", "-o", file)
    with private_farm("--no-agent") as empty:
        figures |= transfer(empty, "import", file)
        if stored(empty) != stored(farm):
            sys.exit("the import lacks figures")
    return {
        "measurements": stored(farm),
        "the file, MiB": os.path.getsize(file) / 2**20,
        **figures,
    }


def main() -> None:
    options = options_of(__doc__, measurements=400_000)
    trials = []
    for measurements in options.measurements // 10, options.measurements:
        with private_farm("--no-agent") as farm:
            trials.append(trial(farm, measurements))
    small, large = trials
    figures = {f"{name}, at first": value for name, value in small.items()} | large
    conclude(options, max(large[name] / small[name] for name in large if "peak" in name), figures)


if __name__ == "__main__":
    main()
