"""The report: on the recorded cards, and on copies of them with made-up changes."""

import contextlib
import os
import re
import subprocess
import termios

import pytest
from support import result_files
from support.programs import BIN, gpufarm, gpufarm_json
from support.reports import (
    H100,
    H200,
    altered,
    answers,
    answers_after,
    change_figures,
    only,
    scale,
    without_cite_ids,
)
from support.scripted_rig import ScriptedRig, gpu

KIB, MIB = 1 << 10, 1 << 20
ISSUERS = ("async.issue", "--param", "issuer=thread,block", "--param", "alignment=4")


def figures(answer):
    return {(*one["params"].values(), one["metric"]): one["value"] for one in answer["figures"]}


@pytest.mark.parametrize("card, l2_mib", [(H100, 50), (H200, 60)])
def test_the_suite_full_answers_everything(card, l2_mib):
    found = answers(gpufarm_json("report", card))
    assert list(found) == list(range(1, 12))
    for answer in found.values():
        assert answer["missing"] == [] and "nan" not in answer["text"]
        assert all(answer[part] for part in ("advice", "method", "conclusions", "evidence"))

    levels = figures(found[1])
    assert [level for level, metric in levels if metric == "ns"] == ["L1", "L2", "L2-far", "DRAM"]
    assert levels["L1", "cycles"] == pytest.approx(32, abs=1)
    assert 192 * KIB <= levels["L1", "size"] <= 256 * KIB
    assert 0.4 <= levels["L2", "size"] / MIB / l2_mib <= 0.5
    assert 0.8 <= levels["L2-far", "size"] / MIB / l2_mib <= 1
    assert ("DRAM", "size") not in levels


def flat_beyond(footprint, cycles):
    return change_figures("latency.global", lambda _: cycles, lambda p: p["footprint"] > footprint)


def flatten(benchmark, value):
    return change_figures(benchmark, lambda figure: value)


OPPOSITES = [
    (1, flat_beyond(30 * MIB, 686), "Far L2 takes", "up to 20 MiB. DRAM takes"),
    (2, flatten("hiding.alu", 126), "^No for arithmetic", "^Yes for arithmetic"),
    (2, flatten("hiding.memory", 3000), "No for DRAM", "Yes for DRAM"),
    (3, scale("hiding.blocks", 2, blocks=1), "^No, out-of-step", "^Yes, you need"),
    (3, scale("hiding.blocks", 0.5, blocks=1), "blocks do help", "blocks hurt"),
    (3, scale("hiding.blocks", 0.5, blocks=2), "tried is 6", "tried is 2"),
    (4, scale("overlap.load", 200, metric="issue"), "^Yes", "^No"),
    (4, scale("overlap.load", 0.001, loads=64), "but stalls on 64", "with no stall"),
    (5, scale("overlap.store", 100, mode="plain"), "^Yes", r"^No\."),
    (5, scale("overlap.store", 30, mode="reuse"), "^Yes", "^No, not if you reuse"),
    (5, scale("overlap.store", 0.2, mode="reuse"), "to read it", "does not wait"),
    (5, scale("overlap.store", 0.01, pattern="scattered"), "slower than coa", "faster than coa"),
    (6, scale("overlap.dead-code", 0.01, result="guarded"), "^Because the comp", "^Because the st"),
    (6, flatten("overlap.dead-code", 500), "^Because", "^It does not"),
    (7, scale("async.pipeline", 9, mechanism="plain"), "^Up to", "^Never"),
    (7, scale("async.pipeline", 0.5, mechanism="plain"), "never wins", "a single stage can"),
    (8, scale("async.issue", 100, issuer="block"), "^The group", "^One thread"),
    (8, flatten("async.issue", 500), "^The group", "^A tie"),
    (9, scale("local.array", 0.001, home="registers"), "^Registers", "^Shared memory"),
    (9, scale("local.array", 0.07, home="local"), "Yes, local", "No, local"),
    (10, scale("local.spill", 0.5, metric="registers"), "^255 registers", "^128 registers"),
    (
        10,
        scale("local.spill", 20, metric="updates", values=264),
        "slower than one",
        "faster than o",
    ),
    (
        10,
        scale("local.spill", 20, metric="updates", cap=64),
        "slower than with",
        "faster than with",
    ),
    (11, flatten("bandwidth.stride", 3000), r"reads are \d+x slower", "reads are tied"),
]


@pytest.fixture(scope="module")
def usual_answers():
    return answers(gpufarm_json("report", H100))


@pytest.mark.parametrize("question, change, usual, opposite", OPPOSITES)
def test_the_opposite_card_gets_the_opposite_answer(
    usual_answers, question, change, usual, opposite
):
    before, after = usual_answers[question]["text"], answers_after(change)[question]["text"]
    assert re.search(usual, before) and not re.search(opposite, before), before
    assert re.search(opposite, after) and not re.search(usual, after), after


def test_every_question_has_an_opposite_card(usual_answers):
    assert {question for question, *_ in OPPOSITES} == set(usual_answers)


def test_each_copy_mechanism_is_set_against_load_then_store_by_name():
    def gains(change):
        text = answers_after(change)[7]["text"]
        return {name: gain for gain, name in re.findall(r"(\S+) faster with ([\w.]+)", text)}

    usual = gains(scale("async.pipeline", 1))
    assert gains(scale("async.pipeline", 5, mechanism="prefetch")) == usual
    faster_tma = gains(scale("async.pipeline", 2, mechanism="bulk"))
    assert faster_tma["cp.async"] == usual["cp.async"] and faster_tma["TMA"] != usual["TMA"]


def test_the_end_of_a_sweep_is_not_a_limit():
    arrays = answers_after(only("local.array", lambda p: p["elements"] <= 1024))[9]
    assert "local memory (tried to 1024)" in arrays["text"]
    assert {metric for _, metric in figures(arrays)} == {"registers_up_to", "shared_up_to"}
    spills = answers_after(only("local.spill", lambda p: p["values"] <= 96))[10]
    assert spills["text"].startswith("At least") and "local.spill" in spills["missing"]
    few_warps = answers_after(only("hiding.alu", lambda p: p["warps"] <= 6 and p["chains"] == 1))
    assert few_warps[2]["text"] == ""


def test_the_far_plateau_is_explained_only_where_the_figures_fit(usual_answers):
    assert "half the lines" in usual_answers[1]["method"]
    assert "half the lines" not in answers_after(scale("latency.sm", 0.7))[1]["method"]


def test_a_few_footprints_are_told_as_they_are():
    health = only("latency.global", lambda p: p["footprint"] in (16 * KIB, 2 * MIB, 512 * MIB))
    answer = answers_after(health)[1]
    assert "over 2 MiB" in answer["text"] and "too few footprints" in answer["text"]
    assert answer["figures"] == [] and answer["advice"] == ""


def test_what_is_missing_is_named_and_not_guessed():
    found = answers_after(lambda result: result["benchmark"] == "hiding.memory")
    assert found[2]["missing"] == ["hiding.alu", "latency.global"]
    assert "in flight from each SM" in found[2]["advice"] and "Little" not in str(found[2])
    for number in set(found) - {2}:
        answer = found[number]
        assert answer["missing"] and not answer["text"] + answer["advice"] + answer["method"]

    text = gpufarm("report", "-", input=altered(lambda r: r["benchmark"] == "hiding.alu")).stdout
    assert "No answer yet: run the suite `full` (for `overlap.store`)." in text


def test_a_sweep_that_never_nears_the_peak_gives_no_saturation_point():
    answer = answers_after(only("hiding.memory", lambda p: p["warps"] <= 8 and p["loads"] <= 4))[2]
    assert answer["figures"] == [] and "hiding.memory" in answer["missing"]


def test_no_threshold_is_given_that_was_not_seen_from_both_sides():
    answer = answers_after(only("async.pipeline", lambda p: (p["tile"], p["stages"]) == (4096, 4)))[
        7
    ]
    assert "4 stages of 4 KiB" in answer["text"] and "one stage" not in answer["text"]
    assert ("registers", "wins_up_to") not in figures(answer)


def test_nothing_wins_against_rivals_that_were_not_run():
    no_plain = answers_after(only("async.pipeline", lambda p: p["mechanism"] != "plain"))[7]
    no_shared = answers_after(
        only("local.array", lambda p: p["home"] != "shared" and p["elements"] <= 256)
    )[9]
    assert no_plain["figures"] == [] and "async.pipeline" in no_plain["missing"]
    assert no_shared["figures"] == [] and "local.array" in no_shared["missing"]


@pytest.mark.parametrize(
    "smallest, largest, names",
    [(512 * KIB, MIB, ["L2"]), (8 * MIB, 80 * MIB, ["L2", "Far L2", "DRAM"])],
)
def test_levels_of_a_partial_sweep_keep_their_names(smallest, largest, names):
    part = only("latency.global", lambda p: smallest <= p["footprint"] <= largest)
    assert re.findall(r"(L1|L2|Far L2|DRAM) takes", answers_after(part)[1]["text"]) == names


def test_a_file_counts_its_latest_run_and_says_when_it_was_noisy():
    def curve(day, ns, **figure):
        return [
            result_files.result(
                ns, {"footprint": size}, day, "host.latency", metric="ns", unit="ns", **figure
            )
            for size in (4 * KIB, 8 * KIB)
        ]

    runs = (*curve(3, 9, flags=["noisy"]), *curve(1, 1), *curve(2, 1))
    file = result_files.file_of(result_files.run(kind="host"), *runs)
    text = answers(gpufarm_json("report", "-", input=file))[1]["text"]
    assert "9.00 ns over 4 KiB, 9.00 ns over 8 KiB." in text and text.endswith("were noisy.")


def test_the_hosts_bandwidth_is_not_a_caches():
    points = [
        result_files.result(
            rate,
            {"operation": "read", "threads": 1, "footprint": footprint},
            benchmark="host.bandwidth",
            metric="bandwidth",
        )
        for footprint, rate in ((MIB, 44), (512 * MIB, 5))
    ]
    file = result_files.file_of(result_files.run(kind="host"), *points)
    text = answers(gpufarm_json("report", "-", input=file))[11]["text"]
    assert text == "5.00 GB/s to read over 512 MiB, with 1 thread."


def test_another_method_version_is_left_out():
    def retire(result):
        if result["benchmark"] == "latency.global":
            result["version"] = "0"

    assert "latency.global" in answers_after(retire)[1]["missing"]


def test_models_stand_side_by_side_and_their_names_stay_text():
    other = altered(lambda result: True, model="<b>a|[b](c)\x1b")
    markdown = gpufarm("report", H200, "-", "--format", "markdown", input=other).stdout
    assert r"| Evidence | NVIDIA H200 | \<b\>a\|\[b\](c)\\x1b |" in markdown
    assert "<b>" not in markdown and r"`a[i]`" in markdown and r"\_\_syncthreads" in markdown
    assert "\x1b" not in markdown + gpufarm("report", H200, "-", input=other).stdout


def test_models_are_compared_on_what_differs():
    def comparisons(*files, **options):
        report = gpufarm_json("report", *files, **options)
        return {one["number"]: one["comparison"] for one in report["questions"]}

    assert set(comparisons(H100).values()) == {""}
    real = comparisons(H100, H200)
    assert re.search(r"read bandwidth is 3\d+ GB/s on NVIDIA H100.* and 4\d+ GB/s", real[11])
    assert re.search(r"in flight is 14\.\d KiB on NVIDIA H100.* and 16\.\d KiB", real[2])
    assert "In portable code" in real[11] and "the same code suits them" in real[8]
    other = comparisons(H200, "-", input=altered(scale("local.array", 0.07, home="local")))
    assert "local memory is coalesced: yes on NVIDIA H200; no on Scripted." in other[9]


def test_an_older_architecture_is_not_asked_for_what_it_lacks():
    def lacks_tma(result):
        mechanism = result["params"].get("mechanism")
        return result["benchmark"] != "latency.cluster" and mechanism not in ("bulk", "tensor")

    ampere = answers(gpufarm_json("report", "-", input=altered(lacks_tma, arch="sm_80")))
    assert [answer["missing"] for answer in ampere.values()] == [[]] * 11
    assert "with cp.async" in ampere[7]["text"] and "TMA" not in ampere[7]["text"]
    assert "a producer warp" in ampere[8]["advice"]
    volta = answers(gpufarm_json("report", "-", input=altered(lacks_tma, arch="sm_70")))
    assert (volta[7]["text"], volta[7]["missing"]) == ("Never: sm_70 has neither.", [])


def on_a_terminal(columns, *args):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    with subprocess.Popen([BIN / "gpufarm", *args], stdout=theirs):
        os.close(theirs)
        shown = b""
        # Linux ends a terminal's output with an error.
        with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(1 << 16):
                shown += chunk
    return shown.decode().splitlines()


@pytest.mark.parametrize("columns, tables", [(80, 2), (120, 1)])
def test_columns_that_do_not_fit_the_terminal_go_on_in_another_table(tmp_path, columns, tables):
    third = altered(lambda result: True, model="A third model").replace('"GPU-', '"GPU-3')
    (tmp_path / "third.jsonl").write_text(re.sub(r'"id": "....', '"id": "3333', third))
    lines = on_a_terminal(columns, "report", H100, H200, tmp_path / "third.jsonl")
    assert max(map(len, lines)) <= columns
    assert sum(line.startswith("DRAM read ") for line in lines) == tables


def test_the_farm_gives_the_same_report_as_the_files(bare_farm):
    bare_farm.cli("import", H100, H200)
    assert without_cite_ids(bare_farm.json("report")) == gpufarm_json("report", H100, H200)
    cite = answers(bare_farm.json("report"))[6]["cites"][0]
    stored = bare_farm.column(f"SELECT value FROM measurements WHERE id = {cite['id']}")
    assert stored == [pytest.approx(cite["value"])]
    [device] = bare_farm.column("SELECT DISTINCT device FROM runs WHERE model LIKE '%%H200'")
    subjects = bare_farm.json("report", "--device", device)["subjects"]
    assert [one["name"] for one in subjects] == [f"NVIDIA H200 {device}"]
    assert "no results match" in bare_farm.cli("report", "--job", "7", status=1).stderr
    assert "not to files" in gpufarm("report", H100, "--model", "x", status=2).stderr

    compared = bare_farm.json("compare", "--benchmark", "report.levels", "--metric", "size")
    assert any(row["params"] == {"level": "L2"} and row["ratio"] > 1 for row in compared)


def test_a_tenants_figures_and_excluded_runs_stay_out(bare_farm):
    def disturb(result):
        if result["benchmark"] == "latency.global":
            for figure in result.get("figures", []):
                figure["flags"] = ["tenant"]

    disturbed = altered(disturb)
    bare_farm.cli("import", "-", input=disturbed)
    report = bare_farm.json("report")
    assert without_cite_ids(report) == gpufarm_json("report", "-", input=disturbed)
    assert "latency.global" in report["questions"][0]["answers"][0]["missing"]
    count = bare_farm.count("measurements WHERE benchmark = 'latency.global'")
    assert f"Left out {count} figures as tenant" in bare_farm.cli("report").stderr

    bare_farm.sql("UPDATE farm.runs SET excluded = 'a loose cable'")
    assert "as excluded: a loose cable" in bare_farm.cli("report", status=1).stderr


def test_recorded_examples_are_subjects_of_their_own(bare_farm):
    bare_farm.cli("import", "--recorded", H200)
    assert [one["name"] for one in bare_farm.json("report")["subjects"]] == [
        "NVIDIA H200 (recorded)"
    ]


def test_derived_figures_are_stored_once_and_kept_apart_by_sweep(new_farm, tmp_path):
    rig = ScriptedRig(tmp_path / "rig", gpu(["measure", "crash"]))
    farm = new_farm(env=rig.env)
    job = farm.json("submit", *ISSUERS, "--wait")
    assert (job["points"], job["measured"], len(rig.starts())) == (4, 4, 2)
    [first] = farm.json("results", "--benchmark", "report.*")
    assert (first["job"], first["params"], first["value"]) == (1, {"alignment": "4B"}, 1)

    farm.cli("submit", *ISSUERS, "--param", "completion=barrier", "--wait")
    gpufarm("run", *ISSUERS, "-o", tmp_path / "local.jsonl", env=rig.env)
    farm.cli("import", tmp_path / "local.jsonl")
    versions = [row["version"] for row in farm.json("results", "--benchmark", "report.*")]
    assert versions[0] == versions[2] != versions[1]


def test_compare_gives_each_sweep_of_a_derived_figure_a_line_in_one_table():
    asked = ["compare", "--benchmark=report.levels", "--metric=cycles", H100, H200]
    versions = sorted({row["version"] for row in gpufarm_json(*asked)})
    title, header, *lines = gpufarm(*asked).stdout.splitlines()
    assert (title, header.split()[:2]) == ("report.levels: cycles", ["level", "version"])
    assert len(versions) == 2
    assert sorted(line.split()[:2] for line in lines) == [
        [level, version] for level in ("DRAM", "L1", "L2", "L2-far") for version in versions
    ]
