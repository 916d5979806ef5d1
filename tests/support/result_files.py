"""Result files of made-up figures, for tests of what is done with figures."""

import json
import uuid

HEADER = {"format": "gpufarm-results", "version": 1}
MARCH_1_US = 1_772_323_200_000_000
DAY_US = 86_400_000_000


def run(device="SCRIPTED-0", model="Scripted A", day=1, host="h", **device_fields):
    device = {"uuid": device, "kind": "gpu", "model": model, **device_fields}
    time_us = MARCH_1_US + (day - 1) * DAY_US
    fields = {"id": str(uuid.uuid4()), "time_us": time_us, "host": host}
    return {"run": {**fields, "device": device}}


def result(value=1.5, params=None, day=1, benchmark="made.up", version="1", **figure):
    figure = {"metric": "rate", "unit": "GB/s", "better": "higher", **figure}
    return {
        "result": {
            "benchmark": benchmark,
            "version": version,
            "params": params,
            "time_us": MARCH_1_US + (day - 1) * DAY_US,
            "status": "measured",
            "figures": [{**figure, "value": value}],
        }
    }


def file_of(*lines):
    return "".join(json.dumps(line) + "\n" for line in (HEADER, *lines))


def store(farm, *lines, options=()):
    [counts] = farm.json("import", "-", *options, input=file_of(*lines))
    return counts["added"], counts["already_known"]
