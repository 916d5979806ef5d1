"""A wrong clock loses no result, and never makes an old result the latest."""

import json
import re
import time

import pytest

from support.programs import ROOT, gpufarm, run as run_program
from support.result_files import DAY_US, file_of, result, run, store
from support.scripted_agent import OK, ScriptedAgent
from support.scripted_rig import sweep

YEAR_US = 365 * DAY_US
SINCE_1970_US = time.time_ns() // 1000 - DAY_US
SKEWS_US = [YEAR_US, 60_000_000, -60_000_000, -YEAR_US, -SINCE_1970_US, 200 * YEAR_US]
RESULTS = (
    "SELECT run_id, time, point_id FROM farm.figures"
    " UNION ALL SELECT run_id, time, point_id FROM farm.gaps"
)


@pytest.fixture
def farm(bare_farm):
    return bare_farm


@pytest.fixture
def agent(context, farm):
    return ScriptedAgent(context, farm, "SCRIPTED-0")


def claim(farm, agent, points):
    farm.cli("submit", *sweep(points))
    return agent.claim()


def skewed(report, skew_us, value=100):
    report.run.time_us += skew_us
    for each in report.results:
        each.time_us += skew_us
        each.figures[0].value = value
    return report


def deliver(agent, report):
    reply = agent.ask(report=report)
    assert reply.status == OK, reply.reason


def assert_possible_times(farm):
    assert not farm.sql(
        f"SELECT FROM ({RESULTS}) x JOIN farm.runs r ON r.id = x.run_id"
        " JOIN farm.attempts a ON a.id = r.attempt_id"
        " WHERE NOT (a.started_at <= r.time AND r.time <= x.time AND x.time <= now())"
    )


def test_each_result_is_the_latest_in_its_turn_whatever_the_clock_shows(farm, agent):
    for value, skew_us in enumerate([0, *SKEWS_US, 0], start=1):
        report = agent.compose(claim(farm, agent, 1), end="FINISHED")
        deliver(agent, skewed(report, skew_us, value))
        assert [row["value"] for row in farm.json("compare", "--runs=1")] == [value]
        assert farm.column("SELECT value FROM measurements ORDER BY time DESC")[0] == value
    assert_possible_times(farm)
    first, *wrong, last = farm.column("SELECT clock_correction_s FROM runs ORDER BY time")
    assert (first, last) == (None, None)
    assert wrong == pytest.approx([-skew_us / 1e6 for skew_us in SKEWS_US], abs=30)
    assert store_export(farm) == 0


def store_export(farm):
    [counts] = farm.json("import", "-", input=farm.cli("export").stdout)
    return counts["added"]


def test_a_right_clock_is_believed_and_a_wrong_one_keeps_its_intervals(farm, agent):
    for skew_us in 0, YEAR_US:
        report = skewed(agent.compose(claim(farm, agent, 2), end="FINISHED"), skew_us)
        report.results[1].time_us += 7
        deliver(agent, report)
        if not skew_us:
            given = [each.time_us for each in report.results]
    times = farm.column("SELECT farm.time_to_us(time) FROM measurements ORDER BY time")
    assert times[:2] == given and times[3] - times[2] == 7


@pytest.mark.parametrize("run_skew_us", [0, YEAR_US])
@pytest.mark.parametrize("step_us", [0, YEAR_US, -YEAR_US])
def test_a_report_that_comes_twice_is_stored_once(farm, agent, run_skew_us, step_us):
    """Even once `retry` has taken its failed point off the task, and the clock was set mid-run."""
    assignment = claim(farm, agent, 3)
    first = skewed(agent.compose(assignment, slice(1)), run_skew_us)
    second = skewed(agent.compose(assignment, slice(1, 3), end="FINISHED"), run_skew_us)
    second.run.CopyFrom(first.run)
    second.results[1].time_us += step_us
    second.results[1].MergeFrom(type(second.results[1])(status="FAILED", reason="as scripted"))
    del second.results[1].figures[:]
    for report in first, first, second:
        deliver(agent, report)
    stored = f"{RESULTS} ORDER BY point_id"
    before = farm.sql(stored)
    farm.cli("retry", "1", "--failed")
    deliver(agent, second)
    assert len(before) == 3 and farm.sql(stored) == before
    assert len(farm.measured()) == 2
    assert_possible_times(farm)


@pytest.mark.parametrize("ahead", ["run", "result"])
def test_a_result_file_from_the_future_is_refused(farm, tmp_path, ahead):
    lines = {"run": run(), "result": result()}
    lines[ahead][ahead]["time_us"] = time.time_ns() // 1000 + DAY_US
    path = tmp_path / "ahead.jsonl"
    path.write_text(file_of(*lines.values()))
    place = f"ahead.jsonl:{2 + (ahead == 'result')}"
    for refusal in farm.cli("import", path, status=2), gpufarm("report", path, status=2):
        assert re.search(f"{place}: the time 2.* is in the future", refusal.stderr)
    assert farm.count("runs") == 0

    [recipe] = re.findall(r"^jq .*", (ROOT / "docs/files.md").read_text(), re.M)
    run_program("sh", "-c", recipe, cwd=tmp_path)
    farm.cli("import", tmp_path / "corrected.jsonl")
    assert farm.count("measurements") == 1


def test_other_files_from_the_future_are_refused(farm):
    table = "time,device,model,benchmark,metric,unit,value\n2199-01-01,D,M,made.up,rate,GB/s,1\n"
    assert "is in the future" in farm.cli("import", "-", input=table, status=2).stderr
    tool = json.dumps({"nvbandwidth": {"GPU Device list": ["0: M"], "testcases": []}})
    refusal = farm.cli("import", "-", "--time=2199-01-01", "--host=h", input=tool, status=2)
    assert "is in the future" in refusal.stderr


def test_a_file_from_a_clock_that_is_seconds_fast_is_taken(farm):
    line = result()
    line["result"]["time_us"] = time.time_ns() // 1000 + 30_000_000
    assert store(farm, run(), line) == (1, 0)


@pytest.mark.parametrize(
    "farm_ahead_s, words",
    [
        (0, r"ok +clock +agrees"),
        (3600, r"warn +clock +3[56]\d\d s behind the farm's.*\n +-> .*NTP"),
        (-3600, r"warn +clock +3[56]\d\d s ahead of the farm's"),
    ],
)
def test_doctor_compares_the_clocks(farm, farm_ahead_s, words):
    farm.sql(
        "CREATE OR REPLACE FUNCTION farm.time_to_us(moment timestamptz) RETURNS bigint"
        " RETURN (extract(epoch FROM moment) + %s) * 1000000",
        farm_ahead_s,
    )
    found = gpufarm(
        "doctor",
        f"--coordinator=127.0.0.1:{farm.port('agents')}",
        f"--join-token-file={farm.dir}/join-token",
        status=None,
    )
    assert re.search(words, found.stdout)
    assert farm.count("farm.agents") == 0
