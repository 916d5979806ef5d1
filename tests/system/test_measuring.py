"""The main path, with the real host runner: submit, measure, store, read back."""

import csv
import io
import json
import os
import pty
import re
import statistics
import subprocess
from contextlib import suppress
from datetime import datetime

import pytest

from support.programs import BIN, PATIENCE_S, gpufarm, gpufarm_json

SPEC = """\
name: first look
experiments:
  - benchmark: host.latency
    params:
      footprint: 4KiB..16KiB*2
  - benchmark: host.bandwidth
    params: {operation: [read, write, copy], threads: [1, 1024], footprint: 1MiB}
"""
COLUMNS = (
    "id time job run host device model arch driver toolkit benchmark version params "
    "metric unit value low high flags tags labels"
).split()
ONE_POINT = ("host.latency", "--param", "footprint=4KiB")


@pytest.fixture(scope="module")
def measured(new_module_farm):
    farm = new_module_farm("--host", "bench")
    farm.submitted = farm.cli("submit", "-", "--wait", "--format", "json", input=SPEC)
    return farm


def test_wait_gives_the_ended_job(measured):
    job = json.loads(measured.submitted.stdout)
    assert (job["id"], job["name"], job["state"]) == (1, "first look", "done")
    counts = [job[key] for key in ("points", "measured", "unsupported", "missing")]
    assert counts == [9, 6, 3, 0]
    assert "6 points measured, 3 unsupported" in measured.submitted.stderr
    assert "\x1b" not in measured.submitted.stderr


def test_results_are_the_rows_of_the_view(measured):
    rows = measured.json("results", "--job", 1)
    view = measured.sql(
        "SELECT m.*, r.tags, r.labels FROM measurements m JOIN runs r USING (run) ORDER BY id"
    )
    assert len(rows) == len(view) == 6
    for row, stored in zip(rows, view):
        row["time"] = datetime.fromisoformat(row["time"])
        assert row.pop("index") is None  # only a GPU has one
        assert row == {column: stored[column] for column in COLUMNS}
    sizes = [row["params"]["footprint"] for row in rows if row["metric"] == "ns"]
    assert sizes == [4096, 8192, 16384]


def test_a_figure_is_the_median_of_its_stored_samples(measured):
    rows = measured.sql("SELECT value, low, high, samples FROM measurements")
    assert rows
    for row in rows:
        assert len(row["samples"]) >= 9
        assert row["value"] == pytest.approx(statistics.median(row["samples"]), 1e-5)
        assert 0 < row["low"] <= row["value"] <= row["high"]
        assert {row["low"], row["high"]} <= set(row["samples"])


def test_each_run_has_its_provenance(measured):
    [device] = measured.json("devices")
    runs = measured.sql("SELECT * FROM runs")
    assert len(runs) == 2
    for run in runs:
        assert (run["host"], run["job"], run["recorded"]) == ("bench", 1, False)
        assert (run["device"], run["model"]) == (device["device"], device["model"])
        assert (run["arch"], run["driver"]) == (os.uname().machine, os.uname().release)
        assert re.fullmatch("[0-9a-f]{64}", run["kernel_hash"])
        assert run["gpufarm_version"] == gpufarm("--version").stdout.split()[1]
        assert run["properties"]["cpus"] == len(os.sched_getaffinity(0))


def test_an_unsupported_point_has_a_reason_and_no_figure(measured):
    rows = measured.sql("SELECT params, status, reason FROM unmeasured")
    assert [(r["params"]["threads"], r["status"]) for r in rows] == [(1024, "unsupported")] * 3
    assert rows[0]["reason"] in measured.cli("job", 1).stdout
    assert measured.json("results", "--param", "threads=1024") == []


def test_csv_holds_the_same_values_as_json(measured):
    text = measured.cli("results", "--format", "csv").stdout
    lines = list(csv.DictReader(io.StringIO(text)))
    assert list(lines[0]) == COLUMNS
    assert [float(line["value"]) for line in lines] == [
        row["value"] for row in measured.json("results")
    ]
    params = {line["params"] for line in lines}
    assert "footprint=1048576 operation=read threads=1" in params


def test_tables_carry_units(measured):
    table = measured.cli("results").stdout
    assert re.search(r"^ *16KiB +[\d.]+ ±", table, re.MULTILINE)
    assert "bandwidth (GB/s)" in table
    assert re.search(r"1 +first look +admin +done", measured.cli("jobs").stdout)
    assert re.search(r"bench +host .* idle", measured.cli("devices").stdout)


def test_one_model_is_its_own_baseline(measured):
    rows = measured.json("compare", "--by", "model")
    assert [(row["verdict"], row["ratio"]) for row in rows] == [("baseline", 1)] * 6
    assert "no ratios" in measured.cli("compare").stderr


def test_a_dry_run_shows_points_and_devices_and_stores_nothing(measured):
    args = ("submit", "host.latency", "--param", "footprint=1MiB..3MiB+1MiB")
    [experiment] = measured.json(*args, "--dry-run")["experiments"]
    assert experiment["params"] == [{"footprint": n << 20} for n in (1, 2, 3)]
    assert [device["host"] for device in experiment["devices"]] == ["bench"]
    assert "footprint=2MiB" in measured.cli(*args, "--dry-run").stdout
    assert measured.count("farm.jobs") == 1


def test_a_suite_leaves_out_what_no_device_can_do(measured):
    plan = measured.json("submit", "quick", "--dry-run")
    kinds = {row["name"]: row["kind"] for row in gpufarm_json("benchmarks")}
    assert {kinds[entry["benchmark"]] for entry in plan["experiments"]} == {"host"}
    assert {kinds[name] for name in plan["skipped"]} == {"gpu"}


@pytest.mark.parametrize(
    "args, words",
    [
        (["latency.global"], "no GPU is known"),
        ([*ONE_POINT, "--model", "*H100*"], "*H100*"),
        ([*ONE_POINT, "--label", "rack=7"], "rack"),
        (["quick", "--host", "elsewhere"], "no known device"),
    ],
)
def test_a_target_that_matches_nothing_is_refused(measured, args, words):
    assert words in measured.cli("submit", *args, status=2).stderr
    assert words in gpufarm("run", *args, status=2).stderr
    assert measured.count("farm.jobs") == 1


def test_wait_draws_a_bar_on_a_terminal(farm):
    ours, theirs = pty.openpty()
    farm.kill("agent")
    command = [BIN / "gpufarm", "submit", *ONE_POINT, "--wait", "--dir", farm.dir]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs) as submit:
        os.close(theirs)
        shown = b""
        while b"0/1 points  queued" not in shown:
            shown += os.read(ours, 4096)
        farm.up()
        with suppress(OSError):  # how a terminal says that its last writer has left
            while True:
                shown += os.read(ours, 4096)
        assert submit.wait(PATIENCE_S) == 0
    os.close(ours)
    assert b"\r[" + b"." * 30 + b"]" in shown
    assert b"\r\x1b[KDone in" in shown


def test_a_job_that_has_not_ended_exits_1(farm):
    farm.kill("agent")
    number = farm.json("submit", *ONE_POINT)["id"]
    assert "has not ended" in farm.cli("job", number, status=1).stderr
    assert "no job 99" in farm.cli("job", 99, status=2).stderr


def test_jobs_come_newest_first(farm):
    for name in "abc":
        farm.cli("submit", *ONE_POINT, "--name", name)
    listed = farm.cli("jobs", "--limit", 2, "--format", "json")
    assert [job["name"] for job in json.loads(listed.stdout)] == ["c", "b"]
    assert "raise --limit" in listed.stderr


def test_a_local_run_needs_no_farm_and_can_be_imported(bare_farm, tmp_path):
    kept = tmp_path / "kept.jsonl"
    rows = gpufarm_json("run", "-", "-o", kept, "--as-host", "laptop", input=SPEC)
    assert bare_farm.json("import", kept)[0]["added"] == len(rows) == 6
    assert [{**row, "id": None} for row in bare_farm.json("results")] == rows
    assert bare_farm.count("unmeasured WHERE host = 'laptop'") == 3


def test_what_a_farm_measured_moves_to_another(measured, bare_farm):
    exported = measured.cli("export").stdout
    bare_farm.cli("import", "-", input=exported)
    assert bare_farm.cli("export").stdout == exported
    assert measured.json("import", "-", input=exported)[0]["added"] == 0


def test_a_refused_job_uses_up_no_number(farm):
    farm.cli("submit", "quick", "--model", "no such model", status=2)
    assert farm.json("submit", "host.latency", "--param", "footprint=4KiB")["id"] == 1
