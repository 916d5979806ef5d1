"""A user's kernel across its commits, in `compare` and `history`."""

import json

import pytest

from support.programs import gpufarm
from support.result_files import file_of, result, run, store

GATE = "--by=tag:commit", "--fail-on-regression=3%"


def commit(name, first_day, version, time, registers=32, benchmark="kernel.k", **facts):
    for day in range(first_day, first_day + 3):
        tagged = run(day=day)
        tagged["run"]["tags"] = {"commit": name}
        line = result(
            time + day / 1000,
            None,
            day,
            benchmark,
            version,
            metric="time",
            unit="us",
            better="lower",
        )
        count = {"metric": "registers", "unit": "registers", "better": "neither"}
        line["result"]["figures"].append({**count, "value": registers})
        line["result"]["facts"] = {"sass_shared_loads": 4, "blocks": day, **facts}
        yield from (tagged, line)


def compare(*lines, options, status):
    return gpufarm("compare", "-", *GATE, *options, input=file_of(*lines), status=status)


@pytest.mark.parametrize("version", ["aaa", "bbb"])
@pytest.mark.parametrize("candidate_day", [1, 7])
def test_a_slower_commit_trips_whenever_it_was_measured(version, candidate_day):
    lines = *commit("base", 4, "aaa", 100), *commit("new", candidate_day, version, 105)
    compare(*lines, options=["--baseline=base"], status=3)
    compare(*lines, options=["--baseline=new"], status=0)
    said = compare(*lines, options=[], status=2).stderr
    assert "does not guess its baseline; give --baseline one of 'base', 'new'" in said


def test_a_faster_kernel_may_use_more_registers():
    lines = *commit("base", 1, "aaa", 100), *commit("new", 4, "bbb", 80, registers=128)
    table = compare(*lines, options=["--baseline=base"], status=0).stdout
    assert table.count("kernel.k on Scripted A: time") == 1 and "1.25x faster" in table
    compare(*lines, options=["--baseline=base", "--metric=registers"], status=3)


def test_methods_do_not_meet_nor_several_sources_of_one_commit():
    methods = [
        *commit("base", 1, "1", 100, benchmark="made.up"),
        *commit("new", 4, "2", 100, benchmark="made.up"),
    ]
    sources = *commit("base", 1, "aaa", 100), *commit("new", 4, "b", 9), *commit("new", 7, "c", 200)
    for lines in methods, sources:
        said = compare(*lines, options=["--baseline=base"], status=1).stderr
        assert "measured with method version" in said


def test_a_newer_driver_that_was_measured_first_is_no_baseline():
    lines = []
    for day, driver, value in (1, "580.1", 90), (2, "570.9", 100):
        lines += run(day=day, driver=driver), result(value, day=day)
    gpufarm("compare", "-", "--by=driver", GATE[1], input=file_of(*lines), status=2)


def test_a_farm_names_the_instructions_and_follows_the_commits(bare_farm):
    lines = [
        *commit("3f2a", 1, "fff", 100, sass_cp_async=0, sass_global_loads=8),
        *commit("9c1e", 4, "aaa", 70, sass_cp_async=8, sass_global_loads=0),
        *commit("77d0", 7, "fff", 100, sass_cp_async=0, sass_global_loads=8),
    ]
    store(bare_farm, *lines)
    rows = bare_farm.json("compare", "--by=tag:commit", "--metric=time")
    assert {row["group"]: (row["version"], row["instructions"]) for row in rows} == {
        "3f2a": ("fff", None),
        "9c1e": ("aaa", "cp_async 0 -> 8; global_loads 8 -> 0"),
        "77d0": ("fff", None),
    }
    from_file = gpufarm(
        "compare", "-", "--by=tag:commit", "--metric=time", "--format=json", input=file_of(*lines)
    )
    assert json.loads(from_file.stdout) == rows
    said = bare_farm.cli("compare", "--by=tag:commit").stderr
    assert "9c1e: its instructions differ in cp_async 0 -> 8" in said

    history = bare_farm.json("history", "--metric=time")
    assert [row["previous_version"] for row in history[::3]] == [None, "fff", "aaa"]
    plot = bare_farm.cli("history", "--metric=time").stdout
    assert plot.count("kernel.k") == 1 and "version fff to aaa, with commit=9c1e" in plot
