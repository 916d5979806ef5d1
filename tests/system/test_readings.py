"""A run's readings of its device, of which those from its end may come after its results."""

import copy
import json

import pytest

from support.manual import blocks
from support.programs import gpufarm
from support.result_files import DAY_US, file_of, result, run, store
from support.scripted_agent import OK, REJECTED, ScriptedAgent
from support.scripted_rig import sweep

START = {"ecc": 0, "link": "gen5", "energy": 2**62 + 1, "before": 0.1}
END = {"ecc": 3, "link": "gen5", "energy": 2**62 + 2, "after": 1}


def with_readings(line, **readings):
    line = copy.deepcopy(line)
    line["run"]["readings"] = readings
    return line


def readings_in(farm):
    return farm.column("SELECT readings FROM runs ORDER BY time")


@pytest.mark.parametrize("before, after", [(1, 0), (1, 1), (500, 0), (501, 1)])
def test_a_later_line_adds_the_readings_from_the_end(bare_farm, before, after):
    """An import holds 500 results back, so the run may be stored by then or not."""
    first, other = run(), run("SCRIPTED-1", day=2)
    results = [result(params={"n": n}) for n in range(before + after)]
    lines = [with_readings(first, start=START), *results[:before], other, result(day=2)]
    lines += [with_readings(first, end=END), *results[before:]]
    lines += [with_readings(first, start={"ecc": 9}, end={"ecc": 9})]
    assert store(bare_farm, *lines) == (len(results) + 1, 0)
    assert readings_in(bare_farm) == [{"start": START, "end": END}, {}]
    rows = json.loads(gpufarm("results", "-", "--format=json", input=file_of(*lines)).stdout)
    assert len(rows) == len(results) + 1


def test_readings_are_completed_by_another_file_and_survive_an_export(new_farm):
    farm, other = new_farm("--no-agent"), new_farm("--no-agent")
    line = run()
    store(farm, with_readings(line, start=START), result())
    other.cli("import", "-", input=farm.cli("export").stdout)
    store(farm, with_readings(line, end=END), with_readings(run("SCRIPTED-1"), end=END))
    other.cli("import", "-", input=farm.cli("export").stdout)
    assert readings_in(farm) == readings_in(other) == [{"start": START, "end": END}]
    assert [row["readings"] for row in farm.json("runs")] == readings_in(farm)
    [moved] = blocks("sql.md", "sql", "Views")
    assert {row["key"] for row in farm.sql(moved)} == {"ecc", "energy"}

    shown = farm.cli("show", str(farm.json("results")[0]["id"])).stdout
    section = shown.split("Readings\n")[1].split("\n\n")[0]
    assert dict(line.split(maxsplit=1) for line in section.splitlines()) == {
        "ecc": "0 at the start, 3 at the end",
        "link": "gen5",
        "energy": f"{2**62 + 1} at the start, {2**62 + 2} at the end",
        "before": "0.1 at the start",
        "after": "1 at the end",
    }


@pytest.mark.parametrize("with_results", [True, False])
def test_a_later_report_adds_the_readings_from_the_end(bare_farm, context, with_results):
    agent, stranger = (ScriptedAgent(context, bare_farm, f"SCRIPTED-{n}") for n in range(2))
    bare_farm.cli("submit", *sweep(2), "--spread=each")
    assignment = agent.claim()
    first = agent.compose(assignment, slice(1))
    first.run.readings.start.add(name="ecc", integer=0)
    assert agent.ask(report=first).status == OK

    forged = stranger.compose(stranger.claim(), slice(0))
    forged.run.CopyFrom(first.run)
    forged.run.readings.end.add(name="ecc", integer=99)
    assert stranger.ask(report=forged).status == OK
    assert readings_in(bare_farm) == [{"start": {"ecc": 0}}]

    last = agent.compose(assignment, slice(1, 2 if with_results else 1), end="FINISHED")
    last.run.CopyFrom(first.run)
    last.run.readings.end.add(name="", integer=3)
    assert agent.ask(report=last).status == REJECTED
    last.run.readings.end[0].name = "ecc"
    for report in last, last, first:
        assert agent.ask(report=report).status == OK
    assert readings_in(bare_farm) == [{"start": {"ecc": 0}, "end": {"ecc": 3}}]


@pytest.mark.parametrize("skew_us", [0, -DAY_US, DAY_US])
def test_the_point_in_which_a_run_died_is_stored_once_and_stays_open(bare_farm, context, skew_us):
    agent = ScriptedAgent(context, bare_farm, "SCRIPTED-0")
    bare_farm.cli("submit", *sweep(2))
    report = agent.compose(agent.claim(), end="FAULTED")
    for dated in report.run, *report.results:
        dated.time_us += skew_us
    report.cut_short.CopyFrom(report.results.pop())
    assert "should be 'failed'" in agent.ask(report=report).reason
    del report.cut_short.figures[:]
    report.cut_short.status, report.cut_short.reason = report.cut_short.FAILED, "as scripted"
    foreign = copy.deepcopy(report)
    foreign.cut_short.version = "other"
    assert "its task does not have" in agent.ask(report=foreign).reason
    for _ in range(2):
        assert agent.ask(report=report).status == OK
    assert bare_farm.count("unmeasured JOIN measurements USING (run, time)") == 1
    assert agent.work() == [1] and bare_farm.job(1)["state"] == "done"
    assert (len(bare_farm.measured()), bare_farm.count("unmeasured")) == (2, 1)


@pytest.mark.parametrize(
    "readings, message",
    [
        ({"start": {f"n{n}": n for n in range(257)}}, "257 readings are more than the limit"),
        ({"end": {"link": "x" * 501}}, "the reading 'link' is longer than 500 bytes"),
        ({"end": {"n" * 201: 1}}, "a reading's name: should be 1 to 200 bytes"),
    ],
)
def test_readings_past_the_limits_are_refused(readings, message):
    text = file_of(with_readings(run(), **readings), result())
    assert f":2: {message}" in gpufarm("results", "-", input=text, status=2).stderr
