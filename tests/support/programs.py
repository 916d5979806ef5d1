"""The build under test, and ways to run its programs and to wait for them."""

import functools
import itertools
import json
import os
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUFARM_BUILD", ROOT / "build")).resolve()
BIN = BUILD / "bin"
SANITIZED = "GPUFARM_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()

# Only there so that a broken test ends. Nothing that passes comes near it.
PATIENCE_S = 90

# Each worker of pytest has its own, and all lie below those that connections are given, so
# nothing takes a port while the program that a test has killed is away.
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
OWN_PORTS = itertools.cycle(range(12000 + 1000 * WORKER, 13000 + 1000 * WORKER))


def run(*command, status=0, env=None, **options):
    """Runs a program to its end, and checks its exit status unless that is None."""
    options.setdefault("timeout", PATIENCE_S)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        **options,
    )
    assert status in (
        None,
        done.returncode,
    ), f"exit {done.returncode}: {done.stderr}\nend of its output:\n{done.stdout[-4000:]}"
    return done


def gpufarm(*args, **options):
    return run(BIN / "gpufarm", *args, **options)


def gpufarm_json(*args, **options):
    return json.loads(gpufarm(*args, "--format", "json", **options).stdout)


def ask(program, request, *wrapper, env=None):
    """What a runner or the compiler writes in answer to one protobuf message."""
    body = request.SerializeToString()
    framed = len(body).to_bytes(4, "little") + body
    return subprocess.run(
        [*wrapper, BIN / program], input=framed, env=env, capture_output=True, timeout=PATIENCE_S
    ).stdout


def install_runner(folder, kind, *command):
    """The variables under which the command is the "cuda" or "host" runner, and the only one."""
    program = folder / f"gpufarm-runner-{kind}"
    program.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, command))}\n")
    program.chmod(0o755)
    return {"GPUFARM_RUNNER_DIR": str(folder)}


def install_python_runner(folder, script):
    """The same for a script of tests/support, which is given the folder."""
    command = "env", f"PYTHONPATH={BUILD}/tests", sys.executable, Path(__file__).with_name(script)
    return install_runner(folder, "cuda", *command, folder)


@functools.cache
def catalogue():
    return gpufarm_json("benchmarks")


def benchmark(name):
    return next(known for known in catalogue() if known["name"] == name)


def wait_until(condition, what):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)
    return value


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def free_ports(count):
    return list(itertools.islice(filter(is_free, OWN_PORTS), count))


def has_ended(pid):
    try:
        return "\nState:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


class Background(subprocess.Popen):
    """A program that runs beside the test, with its output in a file."""

    def __init__(self, log_path, *command, env=None):
        self.log_path = log_path
        with open(log_path, "wb") as log:
            super().__init__(
                [str(word) for word in command],
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def wait_for_log(self, text):
        wait_until(lambda: self.poll() is not None or text in self.log, repr(text))
        assert text in self.log

    def exit_status(self):
        return self.wait(PATIENCE_S)

    def stop(self):
        self.terminate()
        return self.exit_status()
