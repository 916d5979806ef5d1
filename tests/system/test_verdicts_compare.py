"""`compare`, on made-up figures whose right answers are known. Each case has its own benchmark."""

import csv
import io
import json
import re

import pytest

from support.histories import Cards, exclude
from support.result_files import store
from support.scripted_rig import ScriptedRig, gpu, sweep

MIB = 1 << 20
# L2's size, its latency and that of DRAM, and whether there are asynchronous and bulk copies.
ARCHITECTURES = {
    "sm_75": (4 * MIB, 190, 430, []),
    "sm_80": (40 * MIB, 200, 480, ["cp.async"]),
    "sm_90": (50 * MIB, 270, 660, ["cp.async", "tma"]),
}
GATE = ("--fail-on-regression", "3%")


def add_architectures(cards):
    for arch, (l2_bytes, l2, dram, copies) in ARCHITECTURES.items():
        for card in range(4):
            cards.run(f"{arch}-{card}", model=f"Scripted {arch}", arch=arch)
            for footprint in (2 * MIB, 16 * MIB, 48 * MIB):
                cycles = l2 if footprint <= l2_bytes else dram
                for metric, value in ("cycles", cycles), ("ns", cycles / 1.5):
                    fields = {"metric": metric, "unit": metric, "better": "lower"}
                    cards.figure("arch.chase", value, {"footprint": footprint}, **fields)
                cards.lines[-2]["result"]["figures"] += cards.lines.pop()["result"]["figures"]
            for method in ("cp.async", "tma"):
                if method in copies:
                    cards.figure("arch.copy", 1000, {"method": method})
                else:
                    cards.no_figure("arch.copy", "unsupported", f"no {method}", {"method": method})


def add_upgrade(cards):
    """Eight cards that are far apart get a new driver and toolkit on day 3."""
    for card in range(8):
        speed = 100 * 1.05**card
        for day in (1, 2):
            cards.run(f"up-{card}", day, driver="550.1", toolkit="12.4")
            for name in "steady slower faster lone dropped busy broken revised".split():
                cards.figure(f"up.{name}", speed, telemetry={"sm_clock_mhz": 1980})
        cards.run(f"up-{card}", 3, driver="580.2", toolkit="13.0")
        cards.figure("up.steady", speed).figure("up.faster", speed * 1.1)
        cards.figure("up.slower", speed * 0.95, telemetry={"sm_clock_mhz": 1880})
        cards.figure("up.revised", speed, version="2")
        if card == 0:
            cards.figure("up.lone", speed * 0.8, flags=["throttled"])
            cards.figure("up.busy", speed / 2, flags=["tenant"])
            cards.no_figure("up.broken", "failed", "Xid 79")
        else:
            cards.figure("up.lone", speed).figure("up.busy", speed).figure("up.broken", speed)


def add_odd_cases(cards):
    for day in range(1, 5):
        for model, loss in ("Scripted A", 0), ("Scripted B", 0.1):
            cards.run(model, day, model, driver="550.1" if day < 3 else "580.2")
            cards.figure("mixed.models", 100 * (1 - loss * (day >= 3)))
        cards.run("tuned", day, model="Scripted T", host="bad" if day == 4 else "good")
        for size, value in (4096, 100), (16384, 200):
            cards.figure("tuned.sizes", value / (9 if day == 4 else 1), {"size": size, "n": 1})
        cards.figure("tuned.count", 4, exact=True, unit="blocks", better="neither")
    cards.run("once", 1, driver="550.1").figure("single.runs", 100)
    cards.run("once", 2, driver="580.2").figure("single.runs", 92)
    cards.run("once", 3).figure("single.runs", 70)
    for level in ("DRAM", "L1", "L2-far", "L2"):
        cards.figure("report.levels", 30, {"level": level})
    cards.run("example", model="Scripted E", arch="sm_90").recorded().figure("shipped.too", 50)
    cards.run("own", model="Scripted O", arch="sm_90").figure("shipped.too", 100)
    for card in range(6):
        cards.run(f"rack-{card}", host=f"node{card // 3}").figure("rack.rate", 100 + card // 3 * 20)
        for day in (1, 2) if card else (1,):
            cards.run(f"rack-{card}", day).figure("rack.shrunk", 100)


@pytest.fixture(scope="module")
def farm(new_module_farm, tmp_path_factory):
    farm = new_module_farm(env=ScriptedRig(tmp_path_factory.mktemp("compare") / "rig", gpu()).env)
    cards = Cards()
    add_architectures(cards)
    add_upgrade(cards)
    add_odd_cases(cards)
    store(farm, *cards.lines)
    exclude(farm, "bad", "the fan was unplugged")
    return farm


def compare(farm, benchmark, options="", *more, **keywords):
    return farm.json("compare", "--benchmark", benchmark, *options.split(), *more, **keywords)


def test_architectures_differ_where_their_caches_do(farm):
    rows = compare(farm, "arch.chase", "--by arch --baseline sm_80")
    assert len(rows) == 3 * 3 * 2
    for row in rows:
        footprint = row["params"]["footprint"]
        own, base = (
            l2 if footprint <= size else dram
            for size, l2, dram, _ in (ARCHITECTURES[row["group"]], ARCHITECTURES["sm_80"])
        )
        assert row["ratio"] == pytest.approx(own / base, rel=0.01)
        assert (row["devices"], row["runs"], row["paired"]) == (4, 4, False)
        if row["group"] != "sm_80":
            assert row["verdict"] == ("worse" if own > base else "better")
            assert row["low"] < row["ratio"] < row["high"]


def test_unsupported_points_are_listed_and_are_not_missing(farm):
    options = "--by arch --baseline sm_80 --fail-on-regression 3%"
    rows = compare(farm, "arch.copy", options)
    told = {
        (row["params"]["method"], row["group"]): (row["verdict"], row["reason"]) for row in rows
    }
    assert told["cp.async", "sm_75"] == ("unsupported", "unsupported: no cp.async")
    assert told["tma", "sm_80"] == ("unsupported", "unsupported: no tma")
    assert told["tma", "sm_90"] == ("unmatched", "the baseline: unsupported: no tma")
    table = farm.cli("compare", "--benchmark", "arch.copy", *options.split())
    assert "unsupported" in table.stdout and "sm_75: unsupported: no tma" in table.stderr


@pytest.mark.parametrize(
    "options, groups",
    [
        ("--by driver", ["550.1", "580.2"]),
        ("--by toolkit", ["12.4", "13.0"]),
        ("--by time --since 2026-03-03", ["baseline", "current"]),
        ("--baseline-until 2026-03-03", ["baseline", "current"]),
        ("--baseline-since 2026-03-01 --since 2026-03-03", ["baseline", "current"]),
    ],
)
def test_the_same_cards_are_paired(farm, options, groups):
    base, new = compare(farm, "up.slower", options)
    assert [base["group"], new["group"]] == groups
    assert (new["verdict"], new["paired"], new["units"]) == ("worse", True, "devices")
    assert (new["devices"], new["runs"], new["baseline_runs"]) == (8, 8, 16)
    assert 0.94 < new["low"] < 0.95 < new["high"] < 0.96
    assert "sm_clock_mhz 1980 -> 1880" in new["differs"]
    assert ("driver 550.1 -> 580.2" in new["differs"]) == ("driver" not in options)


def test_what_lies_between_two_periods_is_in_neither(farm):
    base, _ = compare(farm, "up.slower", "--baseline-until 2026-03-02 --since 2026-03-03")
    assert base["runs"] == 8


def test_the_baseline_may_be_the_later_period(farm):
    _, earlier = compare(farm, "up.slower", "--baseline-since 2026-03-03 --until 2026-03-03")
    assert earlier["verdict"] == "better"


@pytest.mark.parametrize(
    "benchmark, status, gate, reason",
    [
        ("steady", 0, "passed", None),
        ("faster", 0, "passed", None),
        ("slower", 3, "regression", None),
        ("lone", 3, "regression", None),
        ("busy", 1, "missing", None),
        ("broken", 1, "missing", None),
        ("dropped", 1, "missing", "not measured"),
        ("revised", 1, "missing", "measured with method version 2"),
    ],
)
def test_the_gate(farm, benchmark, status, gate, reason):
    options = "--benchmark up.steady --by driver --strict"
    rows = compare(farm, f"up.{benchmark}", options, *GATE, status=status)
    row = [row for row in rows if row["benchmark"] == f"up.{benchmark}"][1]
    assert (row["gate"], row["reason"]) == (gate, reason)
    path = f"/api/v1/compare?benchmark=up.{benchmark}&by=driver&fail_on_regression=3%25"
    outcome = farm.http("GET", path)[1]["gate"]["outcome"]
    assert outcome == {0: "passed", 1: "incomplete", 3: "tripped"}[status]


def test_a_loss_within_the_limit_passes(farm):
    row = compare(farm, "up.slower", "--by driver --fail-on-regression 7%")[1]
    assert (row["verdict"], row["gate"]) == ("worse", "passed")


def test_one_throttled_card_is_named(farm):
    done = farm.cli("compare", "--benchmark", "up.lone", "--by", "driver", *GATE, status=3)
    assert re.search(
        r"SCRIPTED-up-0 +regression .* -(19|20).* throttle_reasons none -> throttled", done.stdout
    )


def test_a_table_shows_what_a_part_of_the_cards_was_set_against(farm):
    table = farm.cli("compare", "--benchmark", "up.busy", "--by", "driver").stdout
    assert re.search(r"118\.\d +121\.\d against 121\.\d +1\.00x same", table)


def test_a_card_that_is_gone_is_missing_between_periods(farm):
    [_, row] = compare(farm, "rack.shrunk", "--baseline-until 2026-03-02", *GATE, status=1)
    assert (row["devices"], row["missing_devices"], row["gate"]) == (5, 1, "missing")


def test_a_lone_loss_past_the_limit_is_suspect(farm):
    command = "compare", "--benchmark", "single.runs", "--by", "driver", *GATE
    said = farm.cli(*command, status=1).stderr
    assert "1 suspect" in said and "Left out 1 figure as ungrouped: no driver" in said


def test_inconclusive_rows_are_counted_and_fail_a_strict_gate(farm):
    command = "compare", "--benchmark=single.runs", "--by=driver", "--fail-on-regression=10%"
    assert "1 inconclusive" in farm.cli(*command).stderr
    farm.cli(*command, "--strict", status=1)


def test_a_gate_with_nothing_to_compare_does_not_pass(farm):
    assert (
        "nothing could" in farm.cli("compare", "--benchmark", "rack.rate", *GATE, status=1).stderr
    )
    assert "'rack.rate'" in farm.cli("compare", "--benchmark", "rakc.rate", *GATE, status=1).stderr


def test_models_are_never_pooled(farm):
    rows = compare(farm, "mixed.models", "--by driver")[1::2]
    assert [(row["model"], round(row["ratio"], 1), row["units"]) for row in rows] == [
        ("Scripted A", 1, "runs"),
        ("Scripted B", 0.9, "runs"),
    ]


def test_by_version_parameter_host_and_device(farm):
    assert [row["version"] for row in compare(farm, "up.revised", "--by version")] == ["1", "2"]
    table = farm.cli("compare", "--benchmark", "up.revised", "--by", "version").stdout
    assert table.count("up.revised") == 1

    base, other = compare(farm, "tuned.sizes", "--by param:size --baseline 16KiB")
    assert (base["group"], other["group"], other["params"]) == ("16384", "4096", {"n": 1})
    assert (round(other["ratio"], 1), other["verdict"]) == (0.5, "worse")

    _, other = compare(farm, "rack.rate", "--by host")
    assert (other["group"], other["devices"], other["verdict"]) == ("node1", 3, "better")
    both, *_ = compare(farm, "rack.rate", "--by device --baseline *rack-[0-1]")
    assert (both["group"], both["devices"], both["verdict"]) == ("*rack-[0-1]", 2, "baseline")
    table = farm.cli("compare", "--benchmark", "rack.rate", "--by", "device", "--baseline", "*-0")
    assert len(table.stdout.splitlines()) == 1 + 6


def test_by_job_and_a_job_that_is_not_done(farm):
    first, second = (farm.json("submit", *sweep(1), "--wait")["id"] for _ in range(2))
    jobs = "--by", "job", "--job", first, "--job", second, "--baseline", first
    rows = farm.json("compare", *jobs, *GATE)
    assert {(row["group"], row["ratio"]) for row in rows} == {(str(first), 1), (str(second), 1)}
    assert (
        "job 99 does not exist" in farm.cli("compare", *jobs, "--job", 99, *GATE, status=1).stderr
    )


def test_an_example_is_not_pooled_with_the_farms_own_cards(farm):
    assert [row["flags"] for row in compare(farm, "shipped.too")] == [["recorded"], []]
    assert [
        (row["devices"], row["flags"]) for row in compare(farm, "shipped.too", "--by arch")
    ] == [(1, [])]


def test_what_is_left_out_is_counted_with_its_reason(farm):
    done = farm.cli("compare", "--benchmark", "tuned.sizes", "--format", "json")
    assert [row["runs"] for row in json.loads(done.stdout)] == [3, 3]
    assert "Left out 2 figures as excluded: the fan was unplugged" in done.stderr
    reply = farm.http("GET", "/api/v1/compare?benchmark=up.busy&by=driver")[1]
    assert reply["left_out"] == [{"cause": "tenant", "reason": None, "figures": 1}]
    assert (reply["rows"][1]["devices"], reply["rows"][1]["missing_devices"]) == (7, 1)


def test_counts_are_whole_and_levels_are_in_order(farm):
    assert re.search(r"^ *4$", farm.cli("compare", "--benchmark", "tuned.count").stdout, re.M)
    levels = ["L1", "L2", "L2-far", "DRAM"]
    text = farm.cli("compare", "--benchmark", "report.levels", "--format", "csv").stdout
    assert [row["params"][6:] for row in csv.DictReader(io.StringIO(text))] == levels
    table = farm.cli("results", "--benchmark", "report.levels").stdout
    assert [line.split()[0] for line in table.splitlines()[2:]] == levels


@pytest.mark.parametrize(
    "options, words",
    [
        ("--by drivr", "did you mean 'driver'"),
        ("--by param:", "needs a name, as in 'param:NAME'"),
        ("--by param:footprnt", "nearest known is 'footprint'"),
        ("--by driver --baseline 5*", "one of '550.1', '580.2', and matches 2"),
        ("--fail-on-regression 3", "such as 3%"),
        ("--fail-on-regression nan%", "such as 3%"),
        ("--fail-on-regression 100%", "below 100%"),
        ("--strict", "applies to a gate"),
        ("--runs 0", "whole number"),
        ("--by time", "say where they part"),
        ("--by time --since 7d --baseline x", "baseline_since"),
        ("--by host --baseline-until 7d", "grouping 'time'"),
        ("--baseline-until 1d --since 7d", "overlap"),
        ("--baseline-since 1d --baseline-until 7d", "start before it ends"),
        ("--baseline-until soon", "not a time"),
    ],
)
def test_bad_usage_is_told_why(farm, options, words):
    assert words in farm.cli("compare", *options.split(), status=2).stderr


@pytest.mark.parametrize(
    "filters, words",
    [
        ("--model sm_80", "the nearest known is 'Scripted sm_80', which '*sm_80*' would match"),
        (
            "--host node0 --benchmark up.slowr",
            "benchmark 'up.slowr'; the nearest known is 'up.slower'",
        ),
        ("--metric cylces", "the nearest known is 'cycles'"),
        ("--driver 58O*", "the nearest known is '580.2'"),
        ("--param methd=tma", "the nearest known is 'method=tma'"),
        ("--until 2020-01-01", "matches until '2020-01-01'."),
        ("--arch sm_75 --host node0 --since 2020-01-01", "all of arch 'sm_75' and host 'node0',"),
    ],
)
def test_a_filter_that_matches_nothing_is_named(farm, filters, words):
    for command in ("results", "compare", "outliers", "changes"):
        done = farm.cli(command, *filters.split(), "--format", "json")
        assert done.stdout == "[]\n" and words in done.stderr
