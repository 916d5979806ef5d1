"""A runner that measures nothing, and behaves as the script in its folder says.

See scripted_rig.py for the script.
"""

import fcntl
import json
import os
import signal
import struct
import sys
import time
import uuid
from hashlib import sha256
from pathlib import Path

from proto import record_pb2, runner_pb2

FOLDER = Path(sys.argv[1])
SCRIPT = json.loads((FOLDER / "script.json").read_text())


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def emit(**event):
    body = runner_pb2.RunnerEvent(**event).SerializeToString()
    write(struct.pack("<I", len(body)) + body)


def now_us():
    return time.time_ns() // 1000


def describe(device):
    card = SCRIPT["devices"][device]
    return record_pb2.Device(uuid=device, kind="GPU", model=card["model"], arch=card["arch"])


def note(event, request):
    """Adds to the journal, and returns how often this happened on the device before."""
    points = request.experiment.points
    entry = {
        "event": event,
        "pid": os.getpid(),
        "device": request.device,
        "benchmark": request.experiment.benchmark,
        "points": [{f.name: f.text or f.integer for f in p.params} for p in points],
        "version": request.experiment.version,
        "against": list(request.experiment.kernel.check.against),
        "tolerance": request.experiment.kernel.check.tolerance,
    }
    with open(FOLDER / "journal", "r+") as journal:
        fcntl.flock(journal, fcntl.LOCK_EX)
        before = [(e["event"], e["device"]) for e in map(json.loads, journal)]
        print(json.dumps(entry), file=journal)
    return before.count((event, request.device))


def leave(cause):
    emit(trouble=dict(cause=cause.upper(), reason=SCRIPT["reason"]))
    sys.exit(1)


def misbehave(action):
    if action == "crash":
        print("scripted crash", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    elif action == "quit":
        sys.exit()
    elif action == "rubbish":
        write(b"this is no message\n")
    elif action == "out of turn":
        emit(inventory={})
    elif action in ("occupied", "device", "request"):
        leave(action)
    elif action.startswith("wait "):
        (FOLDER / f"reached {action.split()[1]}").touch()
        while not (FOLDER / action.split()[1]).exists():
            time.sleep(0.01)


def script_of(kernel):
    first_line = kernel.files[0].lines[0] if kernel.files else ""
    return json.loads(first_line[2:]) if first_line.startswith("//{") else None


def play_kernel(result, kernel, action):
    script, params = script_of(kernel), {f.name: f.text or f.integer for f in result.params}
    if kernel.check.HasField("kernel"):
        if script.get("output") != script_of(kernel.check.kernel).get("output"):
            result.status, result.reason = result.FAILED, "wrong output: as scripted"
            return
        result.facts.add(name="output", text="agrees with the baseline")
    factor = float(action.split()[1]) if action.startswith("times ") else 1
    time_us = script["time"] * params.get("SLOW", 1) * factor
    result.status = result.MEASURED
    result.facts.add(name="sass_cp_async", integer=script.get("cp_async", 0))
    result.figures.add(metric="time", unit="us", better="LOWER", value=time_us)
    result.figures.add(metric="rate", unit="G/s", better="HIGHER", value=1 / time_us)
    registers = script.get("registers", 32)
    result.figures.add(metric="registers", unit="registers", better="NEITHER", value=registers)


def result_for(request, point, action):
    experiment = request.experiment
    result = record_pb2.Result(
        benchmark=experiment.benchmark,
        version=experiment.version,
        params=point.params,
        time_us=0 if action == "misdated" else now_us(),
    )
    if action in ("unsupported", "failed"):
        result.status = result.Status.Value(action.upper())
        result.reason = SCRIPT["reason"]
    elif script_of(experiment.kernel):
        play_kernel(result, experiment.kernel, action)
    else:
        known = SCRIPT["benchmarks"].get(experiment.benchmark)
        metric = known["metrics"][0] if known else dict(name="time", unit="us", better="lower")
        result.status = result.MEASURED
        result.figures.add(
            metric=metric["name"],
            unit=metric["unit"],
            better=metric["better"].upper(),
            value=float("nan") if action == "nan" else 100,
            samples=[100] * 4000 if action == "bulky" else [],
        )
    if action == "doubtful":
        result.reason = SCRIPT["reason"]
        result.figures[0].flags.append(record_pb2.Figure.DOUBTFUL)
    return result


def open_device(request):
    for cause in "occupied", "device":
        if (FOLDER / f"{request.device} {cause}").exists():
            leave(cause)
    device = describe(request.device)
    run = dict(id=str(uuid.uuid4()), time_us=now_us(), host=request.host, device=device)
    if request.experiment.HasField("kernel"):
        kernel = request.experiment.kernel
        run.update(kernel=kernel, kernel_hash=sha256(kernel.SerializeToString()).hexdigest())
    emit(run=run)


def measure(request):
    open_device(request)
    plays = SCRIPT["devices"][request.device]["plays"]
    starts = note("start", request)
    play = plays[starts] if starts < len(plays) else []
    points = request.experiment.points
    for index, point in enumerate(points):
        action = play[index] if index < len(play) else "measure"
        misbehave(action)
        emit(result=result_for(request, point, action))
    note("end", request)


def discover(request):
    offers = [
        dict(name=name, version=known["version"], exclusive=name in SCRIPT["exclusive"])
        for name, known in SCRIPT["benchmarks"].items()
    ]
    offers += [dict(name="kernel", version="1")] * request.allow_kernels
    emit(inventory=dict(devices=map(describe, SCRIPT["devices"]), benchmarks=offers))


if __name__ == "__main__":
    (length,) = struct.unpack("<I", sys.stdin.buffer.read(4))
    asked = runner_pb2.RunnerRequest.FromString(sys.stdin.buffer.read(length))
    if asked.HasField("experiment"):
        measure(asked)
    elif asked.probe:
        open_device(asked)
    else:
        discover(asked)
