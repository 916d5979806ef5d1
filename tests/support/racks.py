"""Racks of the recorded real cards, some with a planted fault."""

import json

from recorded_cards import placed, recorded_cards, write_results

from support.programs import gpufarm


def card(name):
    return next(one for one in recorded_cards() if one.name == name)


def healthy(index=0, host="rack", suite="health", turn=0, **changes):
    """A round of one of the eight H200s, at that index of the host."""
    return placed(card(f"h200-{'abcdefgh'[index % 8]}").rounds[suite][turn], host, index, **changes)


def rack(faults=None, size=8, **changes):
    """`faults` has a loss for each faulty card's index."""
    cards = (healthy(index, loss=(faults or {}).get(index), **changes) for index in range(size))
    return [record for records in cards for record in records]


def edited(records, start=None, end=None, properties=None, telemetry=None, flags=None):
    """A copy in which every run and result has these too."""
    records = json.loads(json.dumps(records))
    for run in (record["run"] for record in records if "run" in record):
        run["readings"]["start"].update(start or {})
        run["readings"]["end"].update({**(start or {}), **(end or {})})
        run["device"]["properties"].update(properties or {})
    for result in (record["result"] for record in records if "result" in record):
        result.setdefault("telemetry", {}).update(telemetry or {})
        for figure in result["figures"] if flags else []:
            figure["flags"] = flags
    return records


def without_figures(records, benchmark, status, reason):
    def emptied(result):
        kept = {key: result[key] for key in ("benchmark", "version", "params", "time_us")}
        return {"result": {**kept, "status": status, "reason": reason}}

    return [
        emptied(one["result"]) if one.get("result", {}).get("benchmark") == benchmark else one
        for one in records
    ]


class Files:
    """Runs commands on records, as a result file."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, records, name="results.jsonl"):
        return write_results(self.folder / name, records)

    def cli(self, records, *args, **options):
        return gpufarm(*args, self.write(records), **options)

    def json(self, records, *args, **options):
        return json.loads(self.cli(records, *args, "--format=json", **options).stdout)


def fitted(uuid, index, day=0, host="gpu101", loss=None, **properties):
    """A round of the card with that UUID, in the slot of that index."""
    return edited(
        healthy(index, host, day=day, loss=loss, uuid=uuid),
        start={"serial": f"SN{uuid[4:12]}"},
        properties={"pci": f"0000:{index + 1}A:00.0", **properties},
    )
