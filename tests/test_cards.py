"""What the descriptors call health figures really repeats, on the recorded cards."""

import json
from collections import defaultdict

import pytest
from support.cards import unpack_cards
from support.programs import ROOT, catalogue, gpufarm_json


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return unpack_cards(tmp_path_factory.mktemp("cards"), "held-out")


def describes_the_card(row, benchmark):
    return any(
        (figures["of"], figures["metric"]) == ("card", row["metric"])
        and all(row["params"][name] in values for name, values in figures["params"].items())
        for figures in benchmark["health"]
    )


def test_every_health_figure_of_a_card_stays_within_a_percent(cards):
    known = {one["name"]: one for one in catalogue() if one["health"]}
    series = defaultdict(list)
    for card in cards:
        for row in gpufarm_json("results", *card.iterdir(), "--limit=100000"):
            benchmark = known.get(row["benchmark"])
            if benchmark and describes_the_card(row, benchmark):
                assert row["version"] == benchmark["version"], "record the cards again"
                series[card.name, row["benchmark"], json.dumps(row["params"])].append(row["value"])
    repeated = {name: values for name, values in series.items() if len(values) >= 6}
    assert len(repeated) == len(cards) * 7 + 1
    assert {name: each for name, each in repeated.items() if max(each) > 1.01 * min(each)} == {}


def test_each_run_has_both_its_readings_under_a_made_up_serial(cards):
    for card in cards:
        lines = [line for path in card.iterdir() for line in path.read_text().splitlines()]
        runs = [json.loads(line)["run"] for line in lines if line.startswith('{"run"')]
        readings = {run["id"]: run["readings"] for run in runs}.values()
        [serial] = {one[when]["serial"] for one in readings for when in ("start", "end")}
        assert serial.startswith("0000000")


def test_cards_that_nothing_was_learnt_from_pass_in_each_round_but_for_a_slow_link(cards):
    held_out = [path.name[:-7] for path in ROOT.glob("tests/cards/held-out/*.tar.xz")]
    rounds = [path for card in cards if card.name in held_out for path in card.iterdir()]
    assert len(rounds) >= 12 * len(held_out) > 0
    verdicts = {(path.parent.name, path.stem): gpufarm_json("check", path) for path in rounds}
    doubted = {name: row for name, [row] in verdicts.items() if row["status"] != "pass"}
    assert {card for card, _ in doubted} == {"h200-j"}
    for row in doubted.values():
        assert row["status"] == "warn" and all("bandwidth.link" in why for why in row["reasons"])
