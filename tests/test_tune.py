"""Rankings of made-up figures, from files."""

import json

import pytest

from support.programs import gpufarm, gpufarm_json, run
from support.result_files import file_of, result
from support.result_files import run as run_line

WRONG = "wrong output: out[3] is 1, and 2 in the baseline; 1 of its 9 elements differ"


def measured(figures, model="A", device=None, day=1, size=None, **changes):
    """A run, with a result for each value of `tile`: a time, or a status and a reason."""
    lines = [run_line(device or f"GPU-{model}", model, day)]
    for tile, outcome in figures.items():
        figure = {"metric": "time", "unit": "us", "better": "lower", **changes}
        line = result(outcome, {"tile": tile, **(size or {})}, day, **figure)
        if isinstance(outcome, tuple):
            line["result"].update(status=outcome[0], reason=outcome[1], figures=[])
        lines.append(line)
    return lines


@pytest.fixture
def results(tmp_path):
    def write(*runs):
        (tmp_path / "r.jsonl").write_text(file_of(*(line for lines in runs for line in lines)))
        return tmp_path / "r.jsonl"

    return write


def ranks(path, *options, model="A"):
    rows = gpufarm_json("tune", path, *options)
    return [(row["params"]["tile"], row["rank"]) for row in rows if row["model"] == model]


def winners(path, *options):
    gpufarm("tune", path, "--winners", path.with_name("w.json"), *options)
    return json.loads(path.with_name("w.json").read_text())


def test_ties_share_a_rank_and_do_not_chain(results):
    path = results(measured({1: 101.6, 2: 100, 3: 100.8, 4: 150}))
    assert ranks(path) == [(2, 1), (3, 1), (1, 3), (4, 4)]
    assert ranks(path, "--tie=0%") == [(2, 1), (3, 2), (1, 3), (4, 4)]
    assert ranks(path, "--better=higher")[0] == (4, 1)
    assert "2 tied for first" in gpufarm("tune", path).stdout
    assert winners(path)["winners"][0]["ties"] == [{"tile": 3}]


def test_what_noise_could_explain_is_a_tie(results):
    def three_runs(noise):
        shifts = enumerate((-noise, 0, noise), 1)
        return (measured({1: 100 + by, 2: 104 - by, 3: 150 + by}, day=day) for day, by in shifts)

    assert ranks(results(*three_runs(3))) == [(1, 1), (2, 1), (3, 3)]
    assert ranks(results(*three_runs(0.2))) == [(1, 1), (2, 2), (3, 3)]
    wide = measured({1: 100}, low=95, high=105) + measured({2: 104}, low=99, high=109)
    assert ranks(results(wide)) == [(1, 1), (2, 1)]


def test_a_fast_card_favours_no_variant_and_is_no_noise(results):
    fast = measured({1: 90, 2: 92.7, 3: 95.4}, device="GPU-fast")
    slow = measured({1: 110, 2: 113.3}, device="GPU-slow")
    assert ranks(results(fast, slow)) == [(1, 1), (2, 2), (3, 3)]


def test_each_size_has_its_own_winner(results):
    path = results(measured({1: 1, 2: 2}, size={"n": 8}), measured({1: 9, 2: 7}, size={"n": 64}))
    assert [one["params"] for one in winners(path)["winners"]] == [
        {"n": 8, "tile": 1},
        {"n": 64, "tile": 2},
    ]
    assert len(winners(path, "--size=none")["winners"]) == 1
    assert [one["size"] for one in winners(path, "--size=TILE")["winners"]] == [
        {"tile": 1},
        {"tile": 2},
    ]
    assert "did you mean 'tile'" in gpufarm("tune", path, "--size=tyle", status=2).stderr


def test_the_single_choice_has_the_least_worst_loss(results):
    unfit = "unsupported", "needs more shared memory"
    path = results(
        measured({1: 10, 2: 11, 3: 20, 4: 10.2}),
        measured({1: 150, 2: 105, 3: 100, 4: unfit}, "B"),
        measured(dict.fromkeys((1, 2, 3, 4), ("unsupported", "needs sm_90")), "Old"),
    )
    [choice] = winners(path)["single_choices"]
    assert choice["params"] == {"tile": 2}
    assert [(one["model"], one["ratio"]) for one in choice["models"]] == [("A", 1.1), ("B", 1.05)]
    done = gpufarm("tune", path)
    assert "all models: tile=2" in done.stdout and "+10.0%" in done.stdout
    assert "skipped: 1 point of made.up on B: needs more shared memory (tile=4)" in done.stderr
    apart = results(measured({1: 1, 2: unfit}), measured({1: unfit, 2: 1}, "B"))
    assert "There is no single choice" in gpufarm("tune", apart).stdout


def test_wrong_output_never_wins(results):
    """Not on another model, and not after it has passed once."""
    path = results(
        measured({1: ("failed", WRONG), 2: 20, 3: ("failed", "a trap")}),
        measured({1: 5, 2: 20}, day=2),
        measured({1: 5, 2: 20, 3: 10}, "B"),
    )
    assert ranks(path) == [(2, 1)] and ranks(path, model="B") == [(3, 1), (2, 2)]
    assert f"wrong: 1 point of made.up on B: on A, {WRONG}" in gpufarm("tune", path).stderr


def test_doubtful_comes_last_and_a_tenants_figure_is_left_out(results):
    path = results(
        measured({1: 1}, flags=["doubtful"]), measured({2: 2}, flags=["tenant"]), measured({3: 3})
    )
    assert ranks(path) == [(3, 1), (1, 2)]


def test_without_a_winner_it_fails_and_keeps_the_old_header(results, tmp_path):
    (tmp_path / "t.h").write_text("old")
    path = results(measured({1: 1}), measured({2: ("failed", WRONG)}, "B"))
    said = gpufarm("tune", path, "--header", tmp_path / "t.h", status=1).stderr
    assert "made.up has no winner on B" in said and (tmp_path / "t.h").read_text() == "old"


def test_the_header_compiles_whatever_the_names(results, tmp_path):
    nasty = '"\n#error ??/'
    path = results(
        measured({"unsigned int": 1, nasty: 2, 3: 1.2}, "X H100 */ \\", size={"n": 8}),
        measured({"unsigned int": 2, nasty: 1, 3: 1.2}, "B", size={"n": 8}),
    )
    gpufarm("tune", path, "--header", tmp_path / "t.h")
    (tmp_path / "use.c").write_text('#include "t.h"\nTUNED_MADE_UP_TILE')

    def expanded(*options):
        return run(
            "cc", "-E", "-P", "-Wall", "-Werror", *options, tmp_path / "use.c"
        ).stdout.strip()

    assert (expanded(), expanded("-DTUNED_FOR_X_H100")) == ("3", "unsigned int")
    assert expanded("-DTUNED_FOR_B") == r'"\"\n#error \?\?/"'
    alike = results(measured({1: 1}, "A 1"), measured({1: 1}, "A-1"))
    said = gpufarm("tune", alike, "--header", tmp_path / "t.h", status=2).stderr
    assert "TUNED_FOR_A_1 would stand for two things" in said


@pytest.mark.parametrize(
    "options, status, words",
    [
        (["--budget=1m"], 2, "--budget is for measuring"),
        (["--better=up"], 2, "unknown side 'up'"),
        (["--header=/no/such/folder/t.h"], 2, "No such file"),
        (["--metric=tme"], 1, "nothing to rank"),
    ],
)
def test_a_slip_is_named(results, options, status, words):
    assert words in gpufarm("tune", results(measured({1: 1})), *options, status=status).stderr


def test_a_metric_needs_a_better_side(results):
    path = results(measured({1: 40, 2: 0}, metric="registers", better="neither"))
    assert "add --better" in gpufarm("tune", path, status=2).stderr
    assert ranks(path, "--better=lower") == [(2, 1), (1, 2)]


@pytest.mark.parametrize("interval, status", [({}, 0), ({"low": 99, "high": 120}, 3)])
def test_a_dropped_variants_figure_is_no_fault_of_the_card(results, interval, status):
    def runs(device, days, value, **changes):
        keys = dict(benchmark="kernel.k", **changes)
        return [measured({1: value + day % 3 / 20}, "A", device, day, **keys) for day in days]

    steady = [run for card in range(8) for run in runs(f"GPU-{card}", range(1, 13), 100)]
    path = results(*steady, *runs("GPU-0", range(13, 21), 112, flags=["noisy"], **interval))
    gpufarm("changes", path, "--fail-on-worse", status=status)
    gpufarm("outliers", path, "--fail-on-worse", status=status)
