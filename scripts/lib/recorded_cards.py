"""The real cards of tests/cards, for setting up cases whose right verdict is known: each recorded
round can be given another place, time and driver, and some of its figures a planted loss."""

import json
import os
import subprocess
import tarfile
import uuid
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUFARM_BUILD", ROOT / "build"))
FIRST_DAY_US = 1_772_323_200_000_000  # 2026-03-01
DAY_US = 86_400_000_000

Record = dict[str, Any]
# What to multiply a figure by, from its result and itself.
Loss = Callable[[Record, Record], float]


class Round(NamedTuple):
    """One suite on one card: each run, with its results."""

    runs: list[tuple[Record, list[Record]]]


class RecordedCard(NamedTuple):
    name: str
    model: str
    earlier_methods: bool
    rounds: dict[str, list[Round]]  # by suite, in the order of time


def read_round(lines: Iterable[bytes]) -> Round:
    runs: dict[str, tuple[Record, list[Record]]] = {}
    results: list[Record] = []
    for record in map(json.loads, lines):
        if "run" in record:
            # A run comes again with the readings from its end.
            results = runs.get(record["run"]["id"], ({}, []))[1]
            runs[record["run"]["id"]] = record["run"], results
        if "result" in record:
            for figure in record["result"].get("figures", []):
                figure.pop("samples", None)
            results.append(record["result"])
    return Round(list(runs.values()))


@cache
def recorded_cards() -> list[RecordedCard]:
    cards = []
    archives = [*ROOT.glob("tests/cards/*.xz"), *ROOT.glob("tests/cards/earlier-methods/*.xz")]
    for archive in sorted(archives, key=lambda path: path.name):
        rounds: dict[str, list[Round]] = {}
        with tarfile.open(archive) as files:
            for member in sorted(files, key=lambda member: member.name):
                suite = member.name.rpartition("-")[0]
                rounds.setdefault(suite, []).append(read_round(files.extractfile(member) or []))
        model = next(iter(rounds.values()))[0].runs[0][0]["device"]["model"]
        name = archive.name.removesuffix(".tar.xz")
        cards.append(RecordedCard(name, model, archive.parent.name != "cards", rounds))
    return cards


def loss_in(factor: float, benchmark: str, metrics: Iterable[str], **params: Any) -> Loss:
    def loss(result: Record, figure: Record) -> float:
        is_point = result["benchmark"] == benchmark and params.items() <= result["params"].items()
        return factor if is_point and figure["metric"] in metrics else 1

    return loss


def slow_dram(factor: float) -> Loss:
    return loss_in(factor, "bandwidth.dram", ["bandwidth", "pin_share"])


def slow_link(factor: float) -> Loss:
    return loss_in(factor, "bandwidth.link", ["bandwidth"])


def long_latency(factor: float) -> Loss:
    return loss_in(factor, "latency.global", ["cycles", "ns"])


def scaled(result: Record, loss: Loss) -> Record:
    figures = []
    for figure in result.get("figures", []):
        factor = loss(result, figure)
        numbers = {key: figure[key] * factor for key in ("value", "low", "high") if key in figure}
        figures.append({**figure, **numbers})
    return {**result, "figures": figures} if figures else result


def placed(
    recorded: Round,
    host: str,
    index: int = 0,
    day: float = 0,
    loss: Loss | None = None,
    **device: Any,
) -> list[Record]:
    """The round's records as those of the device GPU-HOST-INDEX. `device` may set its `driver`,
    `model` or `properties`."""
    records: list[Record] = []
    shift = FIRST_DAY_US + round(day * DAY_US) - recorded.runs[0][0]["time_us"]
    for run, results in recorded.runs:
        run = {**run, "host": host, "time_us": run["time_us"] + shift}
        run["id"] = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{host} {index} {run['time_us']}"))
        run["device"] = {**run["device"], "uuid": f"GPU-{host}-{index}", **device}
        if "readings" in run:
            run["readings"] = {at: {**told, "index": index} for at, told in run["readings"].items()}
        records.append({"run": run})
        for result in results:
            result = {**result, "time_us": result["time_us"] + shift}
            records.append({"result": scaled(result, loss) if loss else result})
    return records


def write_results(path: Path, records: list[Record]) -> Path:
    header = {"format": "gpufarm-results", "version": 2}
    end = {"end": {"results": sum("result" in record for record in records)}}
    path.write_text("".join(json.dumps(line) + "\n" for line in [header, *records, end]))
    return path


class Judge:
    """Asks the real command about files, in a folder of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.baselines: dict[frozenset[str], Path] = {}

    def ask(self, records: list[Record], *arguments: str | Path) -> tuple[int, list[Record]]:
        """The exit status and the rows."""
        results = write_results(self.folder / "asked.jsonl", records)
        command = [BUILD / "bin/gpufarm", *arguments, results, "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise RuntimeError(done.stderr)
        return done.returncode, json.loads(done.stdout)

    def file_of(self, card: RecordedCard) -> Path:
        path = self.folder / f"{card.name}.jsonl"
        if not path.exists():
            rounds = [one for suite in card.rounds.values() for one in suite]
            rounds.sort(key=lambda one: int(one.runs[0][0]["time_us"]))
            days = (placed(one, card.name, day=day) for day, one in enumerate(rounds))
            write_results(path, [record for records in days for record in records])
        return path

    def baseline_without(self, cards: Iterable[RecordedCard]) -> Path:
        """One that is learnt from all the other recorded cards."""
        names = frozenset(card.name for card in cards)
        if names not in self.baselines:
            path = self.folder / f"baseline-{len(self.baselines)}.json"
            files = [self.file_of(card) for card in recorded_cards() if card.name not in names]
            create = f"{BUILD}/bin/gpufarm", "baseline", "create", "others", f"--output={path}"
            subprocess.run([*create, *map(str, files)], capture_output=True, check=True)
            self.baselines[names] = path
        return self.baselines[names]


class Rate(NamedTuple):
    """A row of `scripts/bench detect`. The targets are in percent."""

    command: str
    case: str
    outcomes: list[bool]  # for each trial, whether the case came about
    at_most: float | None = None
    at_least: float | None = None
