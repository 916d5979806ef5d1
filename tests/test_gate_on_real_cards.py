"""The gate of `compare` on files of the recorded real cards, with planted faults."""

import re

import pytest
from recorded_cards import loss_in, placed, slow_dram, slow_link

from support.racks import Files, card, edited, healthy, rack, without_figures

GATE = "compare", "--by=driver", "--fail-on-regression=3%"
OLD, NEW = {"driver": "1"}, {"driver": "2", "day": 1, "turn": 1}


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def full_twice(loss=None, **device):
    first, second = card("h200-a").rounds["full"]
    return placed(first, "h", driver="1", **device) + placed(
        second, "h", 0, 1, loss, driver="2", **device
    )


@pytest.mark.parametrize("model", ["NVIDIA H200", "NVIDIA X900"])
def test_one_run_a_side_of_full_tells_a_loss_from_none(files, model):
    assert files.cli(full_twice(model=model), *GATE).stdout.startswith("No regression, in 2")
    loss = loss_in(0.95, "bandwidth.dram", ["bandwidth"], operation="copy")
    lines = files.cli(full_twice(loss, model=model), *GATE, status=3).stdout.splitlines()
    assert len(lines) == 3 and lines[0].startswith("Regression")
    assert re.match(
        r"h GPU 0 +regression +2 +bandwidth.dram operation=copy +-5.\d%, 43\d\d to 41", lines[2]
    )


@pytest.mark.parametrize(
    "loss",
    [
        loss_in(0.6, "bandwidth.link", ["bandwidth"], memory="pageable"),
        loss_in(1.1, "latency.global", ["cycles", "ns"], footprint=32 << 20),
        loss_in(1.14, "overlap.store", ["cycles", "ns"]),
        loss_in(2, "local.spill", ["registers", "spilled"]),
        loss_in(0.5, "report.levels", ["size"]),
    ],
)
def test_what_only_informs_does_not_hold_it(files, loss):
    files.cli(full_twice(loss), *GATE)


def test_a_speed_that_only_informs_trips_it_when_it_falls_far(files):
    files.cli(full_twice(loss_in(0.85, "async.pipeline", ["bandwidth"])), *GATE, status=3)


def test_whoever_picks_a_benchmark_or_a_metric_has_it_judged(files):
    pipeline = loss_in(0.96, "async.pipeline", ["bandwidth"])
    files.cli(full_twice(pipeline), *GATE, "--benchmark=async.pipeline", status=3)
    spills = loss_in(2, "local.spill", ["spilled"])
    files.cli(full_twice(spills), *GATE, "--metric=spilled", status=1)


def test_the_rounds_that_jump_by_a_tenth_pass_in_any_order(files):
    rounds = card("h200-y").rounds["quick"]
    for before, after in zip(rounds, rounds[1:] + rounds[:1]):
        files.cli(placed(before, "h", driver="1") + placed(after, "h", day=1, driver="2"), *GATE)


@pytest.mark.parametrize("faulty", [[6], [1, 2, 3], range(7)])
def test_it_names_just_the_slow_cards(files, faulty):
    records = rack(**OLD) + rack(dict.fromkeys(faulty, slow_dram(0.96)), **NEW)
    rows = files.json(records, *GATE, "--benchmark=bandwidth.dram", status=3)
    assert {device for row in rows for device in row["regressed_devices"]} == {
        f"GPU-rack-{index}" for index in faulty
    }


def test_a_loss_on_all_cards_is_one_line_with_its_cause(files):
    after = edited(rack(dict.fromkeys(range(8), slow_dram(0.9)), **NEW), properties={"ecc": "off"})
    [_, _, line] = files.cli(rack(**OLD) + after, *GATE, status=3).stdout.splitlines()
    assert re.match(r"all 8 +regression .* \(and 5 more\) +-10.\d%, .* ecc on -> off$", line)


def test_a_loss_just_past_the_limit_never_exits_0(files):
    for factor in 0.9685, 0.968, 0.967:
        records = healthy(**OLD) + healthy(loss=slow_dram(factor), **NEW)
        assert files.cli(records, *GATE, status=None).returncode in (1, 3)


def test_fail_on_worse_needs_no_limit(files):
    records = rack(**OLD) + rack(dict.fromkeys(range(8), slow_dram(0.98)), **NEW)
    files.cli(records, *GATE)
    files.cli(records, "compare", "--by=driver", "--fail-on-worse", status=3)
    files.cli(
        records, "compare", "--by=driver", "--baseline=2", "--fail-on-worse", "--benchmark=*.dram"
    )


def test_a_card_that_vanished_in_an_upgrade_holds_it_and_takes_one_line(files):
    before = rack(suite="quick", **OLD)
    lines = files.cli(
        before + rack(size=7, suite="quick", **NEW), *GATE, status=1
    ).stdout.splitlines()
    assert [line.split() for line in lines[2:]] == [["rack", "GPU", "7", "missing"]]


def test_a_host_that_awaits_its_upgrade_and_a_card_taken_out_long_before_do_not(files):
    waiting, taken_out = rack(host="later", size=2, **OLD), healthy(9, day=-30, **OLD)
    files.cli(taken_out + waiting + rack(size=2, **OLD) + rack(size=2, **NEW), *GATE)


@pytest.mark.parametrize("size", [1, 8])
def test_what_a_card_measured_before_may_not_become_unsupported(files, size):
    lost = without_figures(
        healthy(size - 1, **NEW), "bandwidth.dram", "unsupported", "out of memory"
    )
    records = rack(size=size, **OLD) + rack(size=size - 1, **NEW) + lost
    assert f"rack GPU {size - 1}" in files.cli(records, *GATE, status=1).stdout
    for verdict in "outliers", "changes":
        assert (
            f"rack GPU {size - 1}" in files.cli(records, verdict, "--fail-on-any", status=1).stderr
        )


@pytest.mark.parametrize("known", ["old*", "old[1-2]", "old1,old2"])
def test_the_baseline_may_be_several_hosts(files, known):
    trusted = rack(host="old1", size=4) + rack(host="old2", size=4, turn=1)
    gate = "compare", "--by=host", f"--baseline={known}", "--fail-on-regression=5%"
    rows = files.json(trusted + rack(), *gate)
    assert {(row["group"], row["devices"]) for row in rows} == {(known, 8), ("rack", 8)}
    table = files.cli(
        trusted + rack(dict.fromkeys(range(4), slow_link(0.12))), *gate, status=3
    ).stdout
    assert sorted(line.split("  ")[0] for line in table.splitlines()[2:]) == [
        f"rack GPU {n}" for n in range(4)
    ]
