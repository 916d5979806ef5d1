"""Containers with no engine: images from buildah, run in namespaces of their own."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from support.programs import ROOT, Background, run, wait_until

KEPT = ROOT / "build-deploy"
TOOLS = KEPT / "tools/bin"
BUILD_PATIENCE_S = 3600
NSENTER = shutil.which("nsenter")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def buildah(*args, **options):
    storage = f"--root={KEPT}/images", f"--runroot={KEPT}/run"
    return run("buildah", *storage, *args, **{"timeout": BUILD_PATIENCE_S, **options})


class Image:
    """A writable copy of an image's files, and its settings."""

    def __init__(self, name):
        self.copy = buildah("from", "--pull-never", name).stdout.strip()
        self.root = Path(buildah("mount", self.copy).stdout.strip())
        self.config = json.loads(buildah("inspect", self.copy).stdout)["Docker"]["config"]
        self.env = dict(pair.split("=", 1) for pair in self.config["Env"] or [])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        buildah("rm", self.copy)


def child_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children")
    return int(wait_until(lambda: children.read_text().split(), "a process starts")[0])


class Network(ExitStack):
    """Has only loopback, where all its names lead. Whatever runs in it ends with it."""

    def __init__(self, folder, names=()):
        super().__init__()
        self.folder = folder
        self.hosts = folder / "hosts"
        self.hosts.write_text(" ".join(["127.0.0.1", "localhost", *names]) + "\n")
        self.hosts.chmod(0o644)
        hold = "ip link set lo up && echo ready && exec sleep infinity"
        holder = Background(folder / "network.log", "unshare", "--net", "sh", "-c", hold)
        self.callback(holder.stop)
        holder.wait_for_log("ready")
        self.enter = [NSENTER, f"--net=/proc/{holder.pid}/ns/net"]

    def run(self, *command, **options):
        return run(*self.enter, *command, **options)

    def start(self, name, *command):
        process = Background(self.folder / f"{name}.log", *self.enter, *command)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def get(self, url, token=None):
        header = ["--header", f"Authorization: Bearer {token}"] if token else []
        return self.run("curl", "-fsS", "--noproxy", "*", *header, url).stdout


class Container:
    """With no network given, it has this machine's, to install packages from.

    `mounts` maps a place inside to (a path outside, whether it is writable)."""

    def __init__(self, root, network=None, *, user="0:0", env=None, mounts=None, writable=True):
        self.user, self.env = user, {"PATH": PATH, **(env or {})}
        self.main = None
        mounts = {
            "/etc/hosts": (network.hosts if network else "/etc/hosts", False),
            **(mounts or {}),
        }
        if not network:
            mounts["/etc/resolv.conf"] = ("/etc/resolv.conf", False)
        layout = ["--bind", root, "/", "--proc", "/proc", "--ro-bind", "/sys", "/sys"]
        layout += ["--dev-bind", "/dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm"]
        for place, (source, is_writable) in mounts.items():
            (root / place[1:]).parent.mkdir(parents=True, exist_ok=True)
            layout += ["--bind" if is_writable else "--ro-bind", source, place]
        if not writable:
            layout += ["--remount-ro", "/"]
        hold = ["--unshare-pid", "--die-with-parent", "sh", "-c", "echo && exec sleep infinity"]
        self.holder = subprocess.Popen(
            [*(network.enter if network else []), "bwrap", *layout, *hold], stdout=subprocess.PIPE
        )
        assert self.holder.stdout.readline()
        self.init = child_of(self.holder.pid)
        if network:
            network.push(self)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.holder.poll() is None:
            os.kill(self.init, signal.SIGKILL)
            self.holder.communicate()

    def inside(self, command, user=None, cwd="/"):
        uid, gid = (user or self.user).split(":")
        variables = [f"{name}={value}" for name, value in self.env.items()]
        spaces = f"--target={self.init}", "--mount", "--pid", "--net", "--root", f"--wdns={cwd}"
        return ["env", "-i", *variables, NSENTER, *spaces, f"-S{uid}", f"-G{gid}", *command]

    def run(self, *command, user=None, cwd="/", **options):
        return run(*self.inside(command, user, cwd), **options)

    def start(self, log, *command):
        self.main = Background(log, *self.inside(command))
        return self.main

    def wait_until_passes(self, *check):
        def passes():
            assert self.main.poll() is None, self.main.log
            return self.run(*check, status=None).returncode == 0

        wait_until(passes, f"{check} passes")

    def stop(self, how=signal.SIGTERM):
        """The main command's exit status."""
        os.kill(child_of(self.main.pid), how)
        status = self.main.exit_status()
        self.__exit__()
        return status
