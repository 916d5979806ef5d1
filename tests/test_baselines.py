"""Baselines that are learnt from files of the recorded real cards, and edited by hand."""

import json

import pytest
from recorded_cards import placed, slow_dram, slow_link

from support.examples import H200
from support.histories import Cards
from support.programs import BUILD, ROOT, gpufarm, gpufarm_json, run
from support.racks import Files, card, edited, healthy, rack

READ = {"benchmark": "bandwidth.dram", "params": {"operation": "read"}, "metric": "bandwidth"}


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def learn(files, records):
    path = files.folder / "learnt.json"
    said = files.cli(records, "baseline", "create", "lab", "-o", path).stderr
    return path, said


def by_hand(files, *figures, model="*H200*"):
    path = files.folder / "hand.json"
    models = [{"model": model, "figures": figures}]
    content = {"format": "gpufarm-baseline", "version": 1, "name": "hand", "models": models}
    path.write_text(json.dumps(content, indent=1))
    return path


def read_line(path):
    return next(
        row for row in gpufarm_json("baseline", "show", path) if READ.items() <= row.items()
    )


def test_the_shipped_one_is_what_the_recorded_cards_give(tmp_path):
    run(ROOT / "scripts/update-baseline", tmp_path / "new.json", env={"GPUFARM_BUILD": str(BUILD)})
    shipped = gpufarm("baseline", "export", "shipped").stdout
    assert (tmp_path / "new.json").read_text() == shipped, "run scripts/update-baseline"


def test_it_says_what_cards_reach_how_they_scatter_and_how_many_they_were(files):
    path, said = learn(files, [line for turn in range(3) for line in rack(turn=turn, day=turn)])
    line = read_line(path)
    assert f"{H200}: 8 figures, from 8 cards." in said
    assert (line["cards"], line["runs"], round(line["value"])) == (8, 24, 4713)
    assert line["run_scatter"] < 0.1 and 0.9 < line["card_scatter"] < 1.1
    assert line["fail"] == pytest.approx(0.95 * line["value"], rel=1e-4)


@pytest.mark.parametrize("faulty", [[1], [0, 1, 2, 3, 4]])
def test_faulty_cards_are_not_learnt_from_even_if_they_are_most(files, faulty):
    records = rack(dict.fromkeys(faulty, slow_dram(0.9)))
    path, said = learn(files, records)
    assert "unlike the others: " + ", ".join(f"rack GPU {index}" for index in faulty) in said
    assert read_line(path)["cards"] == 8 - len(faulty)
    rows = files.json(records, "check", "--baseline", path, status=3)
    assert [row["index"] for row in rows if row["status"] != "pass"] == faulty


def test_one_bad_run_does_not_widen_the_limits(files):
    runs = [
        healthy(turn=turn, day=turn, loss=slow_dram(0.5 if turn == 2 else 1)) for turn in range(6)
    ]
    line = read_line(learn(files, sum(runs, []))[0])
    assert line["runs"] == 5 and line["run_scatter"] < 0.1


def test_one_card_is_enough_to_tell_its_healthy_kin_from_a_slow_one(files):
    path, _ = learn(files, healthy(0) + healthy(0, turn=1, day=1))
    rows = files.json(rack({5: slow_dram(0.9)}), "check", "--baseline", path, status=3)
    assert [row["status"] for row in rows] == ["fail"] + ["pass"] * 7
    assert {row["baseline"] for row in rows} == {"lab"}


def test_a_link_is_not_held_to_what_other_hosts_gave(files):
    path, _ = learn(files, placed(card("h100-d").rounds["health"][0], "fast"))
    files.cli(placed(card("h100-c").rounds["health"][1], "slow"), "check", "--baseline", path)


def test_a_baseline_of_slow_cards_does_not_excuse_them(files):
    slow = rack(dict.fromkeys(range(8), slow_dram(0.5)))
    assert (
        "pin rate" in files.cli(slow, "check", "--baseline", learn(files, slow)[0], status=3).stdout
    )


def test_a_card_with_fewer_nvlinks_than_is_usual_fails(files):
    path, _ = learn(files, edited(rack(), start={"nvlinks_active": 18}))
    done = files.cli(
        edited(healthy(), start={"nvlinks_active": 17}), "check", "--baseline", path, status=3
    )
    assert "17 of 18 NVLinks are up" in done.stdout


def test_imported_figures_are_learnt_too(files):
    def fleet(slow):
        cards = Cards()
        for number in range(6):
            cards.run(number).figure("stream.triad", 90 if number == slow else 100)
        return cards.lines

    rows = files.json(fleet(4), "check", "--baseline", learn(files, fleet(None))[0], status=3)
    assert [row["device"] for row in rows if row["status"] != "pass"] == ["SCRIPTED-4"]


def test_limits_by_hand(files):
    link = {"benchmark": "bandwidth.link", "metric": "bandwidth", "warn": 52, "fail": 48}
    path = by_hand(files, {**READ, "fail": 4700}, link)
    records = healthy(0) + healthy(1) + healthy(3, loss=slow_link(0.95))
    rows = files.json(records, "check", "--baseline", path, status=3)
    assert [(row["index"], row["status"]) for row in rows] == [
        (0, "fail"),
        (3, "warn"),
        (1, "pass"),
    ]
    assert rows[0]["reasons"][0].endswith("GB/s, past the limit of 4700")


def test_a_named_baseline_alone_judges(files):
    path = by_hand(files, {**READ, "fail": 1}, model="NVIDIA A100*")
    assert files.json(healthy(), "check", "--baseline", path, status=1)[0]["status"] == "unknown"


def test_a_file_as_an_editor_saves_it(files):
    path = by_hand(files, {**READ, "fail": 4700})
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n")
    files.cli(healthy(), "check", "--baseline", path, status=3)


@pytest.mark.parametrize(
    "line, words",
    [
        ({**READ, "fial": 1}, "unknown key 'fial'"),
        ({**READ, "fail": "4700"}, "fail"),
        ({**READ, "metric": "bandwith", "fail": 1}, "no metric 'bandwith'"),
        ({**READ, "benchmark": "bandwidth.drm", "fail": 1}, "did you mean 'bandwidth.dram'"),
        ({**READ, "params": {"op": "read"}, "fail": 1}, "no parameter 'op'"),
        ({**READ, "params": {"operation": "raed"}, "fail": 1}, "did you mean 'read'"),
        ({**READ, "unit": "MB/s", "fail": 1}, "in 'GB/s'"),
        ({**READ, "run_scatter": -1}, "negative"),
        ({"metric": "bandwidth"}, "benchmark"),
    ],
)
def test_a_limit_that_could_never_apply_is_refused(files, line, words):
    said = files.cli(healthy(), "check", "--baseline", by_hand(files, line), status=2).stderr
    assert "hand.json" in said and words in said


def test_a_size_may_have_its_unit_and_a_name_any_case(files):
    line = {"benchmark": "Latency.Global", "params": {"footprint": "512MiB"}, "metric": "Cycles"}
    files.cli(healthy(), "check", "--baseline", by_hand(files, {**line, "fail": 600}), status=3)


@pytest.mark.parametrize(
    "content, words",
    [
        (b'{"format": "gpufarm-baseline",\n"version": 1,\n}', "line 3"),
        (b'{"format": "gpufarm-results", "version": 2}', "not a baseline"),
        (b'{"format": "gpufarm-baseline", "version": 2, "name": "n"}', "upgrade gpufarm"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b" " * (17 << 20), "longer than"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_told_why(tmp_path, content, words):
    (tmp_path / "bad.json").write_bytes(content)
    assert words in gpufarm("baseline", "show", tmp_path / "bad.json", status=2).stderr


def test_nothing_is_learnt_from_nothing(files):
    said = files.cli(healthy(), "baseline", "create", "lab", "--host=rakc", status=2).stderr
    assert "nothing to learn from" in said and "'rack'" in said
    assert "cannot name" in files.cli(healthy(), "baseline", "create", "a/b", status=2).stderr
    assert (
        "needs a farm" in files.cli(healthy(), "baseline", "create", "a", "--use", status=2).stderr
    )
