"""A private farm on this machine's GPU, for the checks that need one."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

SHORT_JOB = """
experiments:
  - {benchmark: latency.global, params: {footprint: [8MiB, 256MiB]}}
  - {benchmark: bandwidth.dram, params: {operation: read}}
"""
NORMAL = 0.01


def check(holds: object, what: str) -> None:
    print("ok    " if holds else "FAILED", what, flush=True)
    if not holds:
        sys.exit(1)


class Farm:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def run(self, *args: str, spec: str = "") -> str:
        command = ["gpufarm", *args, f"--dir={self.folder}"]
        done = subprocess.run(command, input=spec, capture_output=True, text=True)
        for line in done.stderr.splitlines():
            print("      ", line)
        return done.stdout

    def json(self, *args: str, spec: str = "") -> Any:
        return json.loads(self.run(*args, "--format=json", spec=spec))

    def results(self, job: dict[str, Any]) -> list[dict[str, Any]]:
        rows = self.json("results", f"--job={job['id']}")
        return [row for row in rows if not row["benchmark"].startswith("report.")]

    def figures(self) -> list[float]:
        rows = self.results(self.json("submit", "-", "--wait", spec=SHORT_JOB))
        return [row["value"] for row in rows if row["metric"] in ("cycles", "bandwidth")]

    def check_as_before(self, before: list[float]) -> None:
        after = self.figures()
        drift = max(abs(new / old - 1) for new, old in zip(after, before, strict=True))
        check(drift < NORMAL, f"the next task gives {after}, within {drift:.2%} of {before}")


@contextmanager
def private_farm(*options: str) -> Iterator[Farm]:
    with tempfile.TemporaryDirectory() as parent:
        os.chmod(parent, 0o755)
        farm = Farm(f"{parent}/farm")
        try:
            farm.run("up", "--detach", *options)
            yield farm
        finally:
            farm.run("down")
