"""A runner that gives recorded cards' results as if it had just measured them.

See replayed_host.py for what is in its folder.
"""

import json
import struct
import sys
import time
import uuid
from pathlib import Path

from proto import runner_pb2

CARDS = json.loads((Path(sys.argv[1]) / "cards.json").read_text())


def emit(**event):
    body = runner_pb2.RunnerEvent(**event).SerializeToString()
    sys.stdout.buffer.write(struct.pack("<I", len(body)) + body)
    sys.stdout.buffer.flush()


def fields(values):
    kinds = {int: "integer", float: "real", str: "text"}
    return [{"name": name, kinds[type(value)]: value} for name, value in values.items()]


def runs_of(device):
    return [record["run"] for record in CARDS[device] if "run" in record]


def results_of(device):
    return [record["result"] for record in CARDS[device] if "result" in record]


def described(device):
    return {**device, "kind": "GPU", "properties": fields(device["properties"])}


def measure(request):
    experiment, recorded = request.experiment, runs_of(request.device)[-1]
    run = dict(id=str(uuid.uuid4()), time_us=time.time_ns() // 1000, host=request.host)
    start, end = (fields(recorded["readings"][at]) for at in ("start", "end"))
    emit(run=dict(run, device=described(recorded["device"]), readings={"start": start}))
    for point in experiment.points:
        params = {field.name: field.text or field.integer for field in point.params}
        [result] = [
            one
            for one in results_of(request.device)
            if (one["benchmark"], one["params"]) == (experiment.benchmark, params)
        ]
        figures = [
            dict(one, better=one["better"].upper(), flags=[f.upper() for f in one.get("flags", [])])
            for one in result["figures"]
        ]
        result = dict(result, params=point.params, facts=[], figures=figures, status="MEASURED")
        emit(result=dict(result, time_us=time.time_ns() // 1000))
    emit(end={"readings": end, "stays": True})


def discover():
    runs = [runs_of(device)[-1] for device in CARDS]
    versions = {one["benchmark"]: one["version"] for card in CARDS for one in results_of(card)}
    emit(
        inventory={
            "devices": [described(run["device"]) for run in runs],
            "nameplates": [
                {"uuid": run["device"]["uuid"], "index": run["readings"]["start"]["index"]}
                for run in runs
            ],
            "benchmarks": [{"name": name, "version": at} for name, at in versions.items()],
        }
    )


while header := sys.stdin.buffer.read(4):
    asked = runner_pb2.RunnerRequest.FromString(
        sys.stdin.buffer.read(struct.unpack("<I", header)[0])
    )
    if not asked.HasField("experiment"):
        discover()
        break
    measure(asked)
