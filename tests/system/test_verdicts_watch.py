"""`outliers` and `changes`, on made-up fleets whose faults are known."""

import csv
import io

import pytest

from support.histories import Cards, exclude
from support.result_files import store

HEALTHY = {"power_limit_w": 700, "pcie_lanes": 16}
COOL = {"sm_clock_mhz": 1980, "temperature_c": 40, "throttle_reasons": "none"}
CAPPED = {"sm_clock_mhz": 1410, "temperature_c": 41, "throttle_reasons": "power-cap"}
ESCAPES = "\x1b[2J"


def add_fleet(cards):
    """Card 0 has just had its power cut, 1 has half a link, and 2 has been mended."""
    for card in range(12):
        cards.run(f"f{card}", 1, properties=HEALTHY).figure("fleet.dram", 80 if card == 2 else 100)
        faults = {0: {"power_limit_w": 300}, 1: {"pcie_lanes": 8}}.get(card, {})
        cards.run(f"f{card}", 2, host=f"node{card}{ESCAPES}", properties=HEALTHY | faults)
        if card == 0:
            cards.figure("fleet.dram", 85, telemetry=CAPPED, flags=["throttled"])
        else:
            cards.figure("fleet.dram", 100, telemetry=COOL)
        cards.figure("fleet.link", 25 if card == 1 else 50).figure("fleet.fine", 100)
        cards.figure("sides.none", {3: 120, 4: 80}.get(card, 100), better="neither")
        cards.figure("busy.card", 50 if card == 5 else 100, flags=["tenant"] * (card == 5))
    cards.run("f6", 3, host="bad").figure("fleet.fine", 10)
    cards.run("example", 3).recorded().figure("fleet.fine", 10)
    for card, cycles in enumerate((271, 284)):
        cards.run(f"pair{card}", model="Scripted Pair").figure("pair.l2", cycles)


def add_histories(cards):
    for card in range(6):
        for day in range(1, 21):
            upgraded = day >= 9 + card
            cards.run(f"h{card}", day, driver="580.2" if upgraded else "550.1")
            cards.figure("roll.rate", 100 - upgraded * (4 + card)).figure("calm.rate", 100)
            cards.figure("roll.gain", 100 + upgraded * 20)
    for day in range(1, 21):
        cards.run("lone", day, host="bad" if 5 <= day <= 9 else "h")
        cards.figure("calm.excluded", 50 if 5 <= day <= 9 else 100)
        cards.figure("calm.tenant", 50 if day > 15 else 100, flags=["tenant"] * (day > 15))
        cards.figure("calm.spike", 130 if day in (12, 13) else 100)
        hot = {"telemetry": CAPPED, "flags": ["throttled"]} if day > 14 else {"telemetry": COOL}
        for n in (1, 2):
            cards.figure("step.hot", 70 if day > 14 else 100, {"n": n}, **hot)
        cards.figure("step.plain", 103 if day > 10 else 100, better="neither")
        cards.figure("step.spill", 64 * (day > 16), exact=True, better="lower")
        cards.figure("calm.version", 100 + 50 * (day > 14), version="2" if day > 14 else "1")
        cards.run("example", day).recorded().figure("calm.example", 100 + 50 * (day > 10))
    for n in range(1100):
        cards.figure("many.series", 100, {"n": n})


@pytest.fixture(scope="module")
def farm(new_module_farm):
    farm = new_module_farm("--no-agent")
    cards = Cards()
    add_fleet(cards)
    add_histories(cards)
    store(farm, *cards.lines)
    exclude(farm, "bad", "wrong rack")
    return farm


def test_outliers_come_with_their_distance_and_cause(farm):
    link, dram = farm.json("outliers", "--benchmark", "fleet.*", "--fail-on-any", status=3)
    assert (link["device"], link["benchmark"], link["peers"]) == ("SCRIPTED-f1", "fleet.link", 11)
    assert link["cause"] == "pcie_lanes 8 (peers 16)"
    assert (
        link["ratio"] == pytest.approx(0.5, rel=0.02) and link["distance"] < dram["distance"] < -9
    )
    assert (dram["device"], dram["verdict"], dram["flags"]) == (
        "SCRIPTED-f0",
        "worse",
        ["throttled"],
    )
    assert dram["cause"] == (
        "power_limit_w 300 (peers 700); throttle_reasons power-cap (peers none); "
        "sm_clock_mhz 1410 (peers 1980)"
    )


def test_the_outliers_table(farm):
    table = farm.cli("outliers", "--benchmark", "fleet.link", "--detail").stdout
    assert r"node1\x1b[2J SCRIPTED-f1 (Scripted A, SCRIPTED-f1), among 11 peers" in table
    assert "Likely cause: pcie_lanes 8 (peers 16)" in table and "% worse" in table


def test_a_period_and_a_size_choose_what_counts(farm):
    def found(*options):
        return [row["device"] for row in farm.json("outliers", "--benchmark", "fleet.*", *options)]

    assert found("--until", "2026-03-02") == ["SCRIPTED-f2"]
    assert found("--min-size", "20%") == ["SCRIPTED-f1"]


def test_both_directions_count_where_no_side_is_better(farm):
    rows = farm.json("outliers", "--benchmark", "sides.none")
    assert {(row["device"], row["verdict"]) for row in rows} == {
        ("SCRIPTED-f3", "different"),
        ("SCRIPTED-f4", "different"),
    }


def test_a_healthy_fleet_passes_without_what_is_left_out(farm):
    said = farm.cli("outliers", "--benchmark", "fleet.fine", "--fail-on-any", "--strict").stderr
    assert "No outliers" in said and "Judged 12 devices" in said
    assert "1 figure as excluded: wrong rack" in said and "1 figure as recorded" in said


def test_a_card_with_only_a_tenants_figure_is_missing_data(farm):
    said = farm.cli("outliers", "--benchmark", "busy.card", "--fail-on-any", status=1).stderr
    assert "0 outliers, 1 with missing data" in said and "1 figure as tenant" in said


def test_too_few_peers(farm):
    pair = "outliers", "--benchmark", "pair.l2"
    said = farm.cli(*pair).stderr
    assert "Scripted Pair has too few peers in 1 series: 2 devices" in said
    assert "`gpufarm check` judges a card alone" in said
    for verdict in said, farm.cli("changes", "--benchmark", "pair.l2").stderr:
        assert verdict.startswith("There is too little to judge.\n")
    farm.cli(*pair, "--fail-on-any", status=1)
    farm.cli(*pair, "--benchmark", "fleet.fine", "--fail-on-any")
    farm.cli(*pair, "--benchmark", "fleet.fine", "--fail-on-any", "--strict", status=1)


def test_a_rollout_is_one_finding(farm):
    [row] = farm.json("changes", "--benchmark", "roll.*", "--fail-on-any", status=3)
    assert (row["devices"], row["steps"], row["worse"]) == (6, 12, 6)
    assert (row["device"], row["benchmark"], row["verdict"]) == (
        "SCRIPTED-h5",
        "roll.rate",
        "worse",
    )
    assert row["cause"] == "driver 550.1 -> 580.2"
    assert "12 steps on 6 devices" in farm.cli("changes", "--benchmark", "roll.*").stdout


def test_each_step_has_the_time_of_the_first_result_after_it(farm):
    text = farm.cli("changes", "--benchmark", "roll.rate", "--each", "--format", "csv").stdout
    rows = csv.DictReader(io.StringIO(text))
    assert {(row["finding"], row["device"], row["time"][:10]) for row in rows} == {
        ("1", f"SCRIPTED-h{card}", f"2026-03-{9 + card:02}") for card in range(6)
    }


def test_findings_are_ranked_by_size(farm):
    spill, hot, plain = farm.json("changes", "--benchmark", "step.*")
    assert (spill["before"], spill["after"], spill["ratio"]) == (0, 64, None)
    assert (hot["steps"], hot["flags"]) == (2, ["throttled"])
    assert hot["cause"] == "throttle_reasons none -> power-cap; sm_clock_mhz 1980 -> 1410"
    assert (plain["verdict"], plain["cause"]) == ("different", None)
    assert len(farm.json("changes", "--benchmark", "step.*", "--min-size", "5%")) == 2


def test_what_is_no_change(farm):
    status, reply = farm.http("GET", "/api/v1/changes?benchmark=calm.*&fail_on_any=true&strict=1")
    assert (status, reply["rows"], reply["gate"]["outcome"]) == (200, [], "passed")
    assert reply["series"] == 6 + 3 + 2
    assert [(one["cause"], one["figures"]) for one in reply["left_out"]] == [
        ("excluded", 20),
        ("recorded", 20),
        ("tenant", 5),
    ]


def test_series_that_are_too_short(farm):
    done = farm.cli("changes", "--benchmark", "fleet.link", "--fail-on-any", status=1)
    assert "fewer than 6 results: 12 series" in done.stderr


def test_inputs_of_more_than_one_batch_are_all_read(farm):
    rows = farm.json("compare", "--benchmark", "many.series")
    assert [row["params"]["n"] for row in rows] == list(range(1100))
