"""Slurm's epilog on this machine's first GPU, with stand-ins for `scontrol` and the job."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from check_fleet import tenant
from checked_farm import Farm, check, private_farm

EPILOG = Path(__file__).parents[2] / "deploy/slurm/epilog"
RUNS, MOST_SECONDS = 20, 2.5


class Node:
    def __init__(self, folder: Path, farm: Farm) -> None:
        self.folder = folder
        (folder / "scontrol").write_text(f'#!/bin/sh\necho "$@" >>{folder}/scontrol.log\n')
        (folder / "scontrol").chmod(0o755)
        programs = Path(shutil.which("gpufarm") or "").parent
        (folder / "epilog.conf").write_text(
            f"{farm.run('env')}\nPATH={folder}:{programs}:$PATH XDG_STATE_HOME={folder}\n"
            f"LD_LIBRARY_PATH={os.environ.get('LD_LIBRARY_PATH', '')}\n"
            f"log={folder}/epilog.log lock={folder}/lock\n"
        )

    def end_a_job(self, gpus: str = "0") -> float:
        """How long the epilog took."""
        env = {"CUDA_VISIBLE_DEVICES": gpus, "SLURM_JOB_GPUS": gpus, "SLURM_JOB_ID": "1"}
        env |= {"SLURMD_NODENAME": "node1", "GPUFARM_EPILOG_CONF": f"{self.folder}/epilog.conf"}
        start = time.monotonic()
        subprocess.run([EPILOG], env=env, check=True)
        return time.monotonic() - start

    def log(self, name: str) -> str:
        path = self.folder / f"{name}.log"
        return path.read_text() if path.exists() else ""


def check_healthy(node: Node, farm: Farm) -> None:
    times = [node.end_a_job() for _ in range(RUNS)]
    check(not node.log("epilog"), f"{RUNS} of {RUNS} pass, with no warning {node.log('epilog')}")
    check(
        max(times) <= MOST_SECONDS,
        f"the epilog takes {statistics.median(times):.2f} s, and {max(times):.2f} s at most",
    )
    rows = farm.json("results", "--device=node1:0", "--benchmark=bandwidth.dram")
    check(len({row["run"] for row in rows}) == RUNS, "each has reached the farm")


def check_busy(node: Node) -> None:
    with tenant():
        took = node.end_a_job()
    said = node.log("epilog").splitlines()[-1]
    check("node1 GPU 0 busy" in said, f"beside a tenant, after {took:.2f} s: {said}")
    check(not node.log("scontrol"), "nothing was drained")


def main() -> None:
    with private_farm("--host=node1") as farm, tempfile.TemporaryDirectory() as folder:
        node = Node(Path(folder), farm)
        check_busy(node)
        (node.folder / "epilog.log").unlink()
        check_healthy(node, farm)
        [card, *_] = farm.json("devices", "--kind=gpu")
        told = farm.json("device", "node1 GPU 0")["card"]
        check(told["device"] == card["device"], f"GPU {card['index']} has serial {told['serial']}")
        node.end_a_job("0,99")
        check("State=DRAIN" in node.log("scontrol"), f"with a card short: {node.log('scontrol')}")


if __name__ == "__main__":
    main()
