"""A farm spread over network namespaces of its own, whose parts can be killed, frozen and cut off.

This process is the hub: it has the bridge and PostgreSQL. Each coordinator has a namespace, and
each rack of agents has one. It must itself be in a namespace of its own already.
"""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

LEASE_S = 3
HUB, COORDINATORS = "10.77.0.1", "10.77.0.8/29"
DATABASE = f"postgresql://farm@{HUB}/postgres?connect_timeout=2"
AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]


def ip(*words: str) -> None:
    subprocess.run(["ip", *words], check=True)


def wait_until(condition: Callable[[], object], patience_s: float = 120) -> bool:
    deadline = time.monotonic() + patience_s
    while not (held := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return bool(held)


def postgres_program(name: str) -> str:
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(installed[-1]) if installed else name


class Node:
    """A network namespace on the hub's bridge. It lasts as long as the process that holds it."""

    def __init__(self, number: int) -> None:
        self.address, self.port = f"10.77.0.{number}", f"port{number}"
        command = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
        self.holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout and self.holder.stdout.readline()
        self.inside = ["nsenter", f"--net=/proc/{self.holder.pid}/ns/net"]
        ip("link", "add", self.port, "type", "veth", "peer", "eth0", "netns", str(self.holder.pid))
        ip("link", "set", self.port, "up", "master", "hub")
        self.ip("address", "add", f"{self.address}/24", "dev", "eth0")
        self.ip("link", "set", "eth0", "up")

    def ip(self, *words: str) -> None:
        subprocess.run([*self.inside, "ip", *words], check=True)

    def cut_off(self) -> None:
        """Packets vanish, and nobody is told."""
        ip("link", "set", self.port, "nomaster")

    def reconnect(self) -> None:
        ip("link", "set", self.port, "master", "hub")


class Service:
    def __init__(self, name: str, command: list[str], folder: Path, node: Node | None) -> None:
        self.name, self.node, self.log = name, node, folder / f"{name}.log"
        self.command = [*(node.inside if node else []), *command]
        self.killed_at: list[float] = []
        self.start()

    def start(self) -> None:
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, cwd="/")

    def children(self) -> list[int]:
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return [int(pid) for pid in found.stdout.split()]

    def kill_children(self) -> int:
        children = self.children()
        for pid in children:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        return len(children)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.killed_at.append(time.monotonic())


class Cluster:
    def __init__(self, build: Path, folder: Path) -> None:
        self.bin, self.folder = build / "bin", folder
        self.runner_log = folder / "runners.jsonl"
        self.services: list[Service] = []
        for name in [name for name in os.environ if name.startswith(("GPUFARM_", "PG"))]:
            del os.environ[name]
        os.environ.update(
            GPUFARM_DATABASE_URL=DATABASE,
            GPUFARM_TOKEN_FILE=str(folder / "api-token"),
            GPUFARM_RUNNER_DIR=str(build / "tests/logged"),
            RUNNER_LOG=str(self.runner_log),
            no_proxy="*",
        )

    def start(self, agents: int, racks: int) -> None:
        ip("link", "set", "lo", "up")
        ip("link", "add", "hub", "up", "type", "bridge")
        ip("address", "add", f"{HUB}/24", "dev", "hub")
        # Or the bridge would take the address of one of its ports, and change it with each cut.
        ip("link", "set", "hub", "address", "02:00:00:00:00:01")
        self.postgres = self.start_postgres()
        self.coordinators = [self.start_coordinator(n) for n in range(2)]
        self.racks = [Node(20 + n) for n in range(racks)]
        self.agents = [self.start_agent(n, self.racks[n % racks]) for n in range(agents)]
        assert wait_until(lambda: self.count("farm.fleet_devices WHERE online") == agents)

    def add(self, name: str, command: list[str], node: Node | None = None) -> Service:
        self.services.append(Service(name, command, self.folder, node))
        return self.services[-1]

    def start_postgres(self) -> Service:
        data = self.folder / "postgres"
        data.mkdir()
        shutil.chown(data, "nobody")
        create = [postgres_program("initdb"), "--no-sync", "-EUTF8", "-Ufarm", "-Atrust", str(data)]
        subprocess.run([*AS_NOBODY, *create], check=True, capture_output=True, cwd="/")
        (data / "pg_hba.conf").write_text("host all all 10.77.0.0/24 trust\n")
        serve = [postgres_program("postgres"), f"-D{data}", f"-h{HUB}", "-k", "", "-N300"]
        postgres = self.add("postgres", [*AS_NOBODY, *serve])
        assert wait_until(lambda: self.rows("SELECT 1"))
        return postgres

    def start_coordinator(self, number: int) -> Service:
        node = Node(10 + number)
        command = [
            str(self.bin / "gpufarm-coordinator"),
            f"--agents={node.address}:7421",
            f"--api={node.address}:7420",
            "--behind-proxy",
            f"--lease={LEASE_S}",
            f"--api-token-file={self.folder}/api-token",
            f"--join-token-file={self.folder}/join-token",
        ]
        coordinator = self.add(f"coordinator-{number}", command, node)
        assert wait_until(lambda: "API on" in coordinator.log.read_text())
        return coordinator

    def start_agent(self, number: int, rack: Node) -> Service:
        name = f"agent-{number:02}"
        command = [
            str(self.bin / "gpufarm-agent"),
            *(f"--coordinator={one.node.address}:7421" for one in self.coordinators if one.node),
            f"--join-token-file={self.folder}/join-token",
            f"--state-dir={self.folder}/{name}",
            f"--host={name}",
        ]
        return self.add(name, command, rack)

    def stop(self) -> None:
        for service in reversed(self.services):
            service.process.send_signal(signal.SIGINT)
            service.process.send_signal(signal.SIGCONT)
            try:
                service.process.wait(30)
            except subprocess.TimeoutExpired:
                service.kill()

    def rows(self, query: str) -> Any:
        """None while PostgreSQL is away."""
        as_json = f"SELECT coalesce(jsonb_agg(found), '[]') FROM ({query}) found"
        command = [postgres_program("psql"), "-XAtc", as_json, DATABASE]
        done = subprocess.run(command, capture_output=True)
        return json.loads(done.stdout) if done.returncode == 0 else None

    def count(self, rows: str) -> int | None:
        found = self.rows(f"SELECT count(*) FROM {rows}")
        return int(found[0]["count"]) if found else None

    def gpufarm(self, *args: str) -> bool:
        """Tries each coordinator."""
        for node in filter(None, (coordinator.node for coordinator in self.coordinators)):
            command = ["timeout", "2", str(self.bin / "gpufarm"), *args]
            env = {**os.environ, "GPUFARM_URL": f"http://{node.address}:7420"}
            if subprocess.run(command, env=env, capture_output=True).returncode == 0:
                return True
        return False

    def spooled(self) -> int:
        return len(list(self.folder.glob("agent-*/spool/*.report")))
