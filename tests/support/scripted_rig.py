"""Make-believe GPUs, for an agent or for `gpufarm run`, through $GPUFARM_RUNNER_DIR."""

import json

from support.programs import catalogue, install_python_runner, wait_until

MODEL = "Scripted test device"
HANG = "wait never"


def sweep(count):
    """The arguments for a job of that many points, which measure 1KiB, 2KiB, ..."""
    return "latency.global", "--param", f"footprint=1KiB..{count}KiB+1KiB"


def sizes_in_kib(points):
    return [point["footprint"] // 1024 for point in points]


def gpu(*plays, model=MODEL, arch="sm_0"):
    """A device, with a play for each runner that is started on it.

    A play has an action for each point: "measure" (also once the play runs out),
    "unsupported", "failed", "nan", "crash", "quit", "rubbish", "out of turn",
    "misdated", "bulky", "doubtful", a cause of Trouble ("occupied", "device", "request"), or
    "wait GATE", which measures once the test has opened that gate.

    A kernel whose source starts with //{"time": 100} takes that long, times its parameter SLOW, and
    times F under the action "times F". It may also give its output, registers and cp_async.
    """
    return {"model": model, "arch": arch, "plays": plays}


class ScriptedRig:
    def __init__(self, folder, *devices, exclusive=(), reason="as scripted", prefix="SCRIPTED"):
        self.folder = folder
        script = {
            "devices": {f"{prefix}-{n}": device for n, device in enumerate(devices)},
            "benchmarks": {b["name"]: b for b in catalogue() if b["kind"] == "gpu"},
            "exclusive": exclusive,
            "reason": reason,
        }
        folder.mkdir()
        (folder / "script.json").write_text(json.dumps(script))
        (folder / "journal").touch()
        self.env = install_python_runner(folder, "scripted_runner.py")

    def open_gate(self, name):
        (self.folder / name).touch()

    def trouble(self, number, cause):
        """While the file that this returns exists, the device cannot be opened."""
        path = self.folder / f"SCRIPTED-{number} {cause}"
        path.touch()
        return path

    def journal(self):
        whole_lines = (self.folder / "journal").read_text().split("\n")[:-1]
        return [json.loads(line) for line in whole_lines]

    def starts(self):
        return [entry for entry in self.journal() if entry["event"] == "start"]

    def wait_for_starts(self, count):
        wait_until(lambda: len(self.starts()) >= count, f"{count} runners start")
        return self.starts()

    def wait_for_hang(self):
        """By then the runner has written each earlier point."""
        wait_until((self.folder / "reached never").exists, "a runner hangs")

    def sizes_asked(self):
        return [sizes_in_kib(start["points"]) for start in self.starts()]
