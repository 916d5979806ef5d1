"""A private farm under a swarm of make-believe agents, for the benchmarks of gpufarm itself."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["GPUFARM_BUILD"])
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda bin: int(bin.parent.name))
RECORDING = Path(__file__).parents[2] / "examples/recorded/h200.jsonl"
AGENTS_A_PROCESS, LONGEST_S = 25, 3600


def output_of(*command: object, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def timed(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def peak_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


class Farm:
    def __init__(self, folder: Path, build: Path = BUILD) -> None:
        self.folder = folder
        self.build = build
        self.program = build / "bin/gpufarm"
        self.env = dict(os.environ)

    def up(self, *options: str) -> None:
        output_of(self.program, "up", "--detach", "--dir", self.folder, *options)
        exports = shlex.split(output_of(self.program, "env", "--dir", self.folder))
        self.env |= dict(pair.split("=", 1) for pair in exports[1::2])

    def down(self) -> None:
        output_of(self.program, "down", "--dir", self.folder)

    def pid(self, program: str) -> int:
        return int(output_of("pgrep", "-f", f"gpufarm-{program} .*{self.folder}/"))

    def cli(self, *args: object) -> str:
        return output_of(self.program, *args, env=self.env)

    def submit(self, *args: object) -> int:
        return int(json.loads(self.cli("submit", *args, "--format=json"))["id"])

    def get(self, path: str) -> bytes:
        headers = {"Authorization": f"Bearer {self.env['GPUFARM_TOKEN']}"}
        request = urllib.request.Request(f"{self.env['GPUFARM_URL']}/api/v1/{path}", None, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return bytes(reply.read())

    def sql(self, *statements: str) -> str:
        commands = (f"--command={statement}" for statement in statements)
        database = self.env["GPUFARM_DATABASE_URL"]
        return output_of(POSTGRES / "psql", "-XAtq", "-vON_ERROR_STOP=1", database, *commands)

    def number(self, query: str) -> float:
        return float(self.sql(query))

    def wait_until(self, condition: str) -> None:
        """In the server, which costs the two of them less than asking again and again."""
        self.sql(
            f"SET statement_timeout = '{LONGEST_S}s'",
            f"DO $$BEGIN WHILE NOT ({condition}) LOOP"
            " COMMIT; PERFORM pg_sleep(0.1); END LOOP; END$$",
        )

    def wait_for_queue(self) -> None:
        self.wait_until(
            "NOT EXISTS (SELECT FROM farm.tasks WHERE state = 'queued')"
            " AND NOT EXISTS (SELECT FROM farm.attempts WHERE ended_at IS NULL)"
        )

    def judging_seconds(self) -> float:
        """How long it takes from now until every result is judged."""
        if self.env.get("GPUFARM_ALERTS") == "false":
            return 0
        return timed(lambda: self.wait_until("NOT EXISTS (SELECT FROM farm.unjudged)"))

    def seconds_of(self, job: int) -> float:
        """From the first claim to the last task's end."""
        return self.number(
            "SELECT extract(epoch FROM max(a.ended_at) - min(a.started_at)) FROM farm.attempts a"
            " JOIN farm.tasks t ON t.id = a.task_id"
            f" JOIN farm.experiments e ON e.id = t.experiment_id AND e.job_id = {job}"
        )


@contextmanager
def private_farm(*options: str, build: Path = BUILD) -> Iterator[Farm]:
    with tempfile.TemporaryDirectory(prefix="gpufarm-bench-") as parent:
        os.chmod(parent, 0o755)
        farm = Farm(Path(parent) / "farm", build)
        try:
            farm.up(*options)
            yield farm
        finally:
            farm.down()


@contextmanager
def swarm(farm: Farm, agents: int, *options: str) -> Iterator[Counter[str]]:
    """Of agents with eight devices. Afterwards, the counter has what was acknowledged to them."""
    port = (farm.folder / "farm.ini").read_text().partition("agents_port=")[2].split()[0]
    if farm.build != BUILD:
        offers = json.loads(farm.cli("benchmarks", "--format=json"))
        options += ("--no-bundles", *(f"--offer={b['name']}={b['version']}" for b in offers))
    counts: Counter[str] = Counter()
    processes = []
    try:
        for first in range(0, agents, AGENTS_A_PROCESS):
            command = [
                f"{BUILD}/tests/swarm",
                f"--coordinator=127.0.0.1:{port}",
                f"--join-token-file={farm.folder}/join-token",
                f"--first={first}",
                f"--agents={min(AGENTS_A_PROCESS, agents - first)}",
                f"--seconds={LONGEST_S}",
                *options,
            ]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            processes.append(process)
            if not process.stdout or process.stdout.readline() != b"ready\n":
                sys.exit("the swarm did not start")
        yield counts
    finally:
        for process in processes:
            process.terminate()
            counts.update(json.loads(process.communicate()[0] or "{}"))


def stored(farm: Farm) -> float:
    return farm.number("SELECT settled_id()")


def grow(farm: Farm, suite: str, measurements: int, *options: str) -> None:
    while stored(farm) < measurements:
        farm.submit(suite, "--kind=gpu", "--spread=each", *options)
        farm.wait_for_queue()
        print(f"{stored(farm):,.0f} measurements", file=sys.stderr, end="\r")
    farm.sql("VACUUM ANALYZE", "CHECKPOINT")


def options_of(about: str | None, takes_release: bool = False, **sizes: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=about)
    for name, default in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"({default})")
    if takes_release:
        about_release = "the build folder of an earlier release, to measure beside this one"
        parser.add_argument("--release", type=lambda path: Path(path).resolve(), help=about_release)
    parser.add_argument("--json", action="store_true")
    return parser.parse_args()


def conclude(options: argparse.Namespace, ratio: float, figures: dict[str, Any]) -> None:
    if options.json:
        print(json.dumps({"ratio": round(ratio, 3), **figures}))
        return
    for name, value in {**figures, "ratio": ratio}.items():
        print(f"{name:64}{value:12,.{0 if value == int(value) or value > 200 else 2}f}")
