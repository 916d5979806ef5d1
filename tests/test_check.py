"""`check` on files of the recorded real cards, with planted faults."""

import csv
import io
import re

import pytest
from recorded_cards import loss_in, long_latency, placed, recorded_cards, slow_dram, slow_link

from support.programs import ROOT, gpufarm, gpufarm_json
from support.racks import Files, card, edited, healthy, rack, without_figures


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def test_every_recorded_card_passes(files):
    records = [
        record
        for index, one in enumerate(recorded_cards())
        for record in placed(one.rounds.get("quick", one.rounds.get("full"))[-1], "lab", index)
    ]
    rows = files.json(records, "check")
    assert [(row["status"], row["baseline"], row["reasons"]) for row in rows] == [
        ("pass", "shipped", [])
    ] * len(recorded_cards())


def test_a_row_says_where_the_card_is():
    [row] = gpufarm_json("check", ROOT / "examples/recorded/h200.jsonl")
    assert (row["host"], row["index"], row["pci"]) == ("h200-k", 0, "0000:00:06.0")
    assert row["serial"].startswith("0000000") and row["model"] == "NVIDIA H200"


@pytest.mark.parametrize("faulty", [[3], [0, 2, 4, 5, 7], range(8)])
@pytest.mark.parametrize(
    "loss, words",
    [
        (slow_dram(0.92), r"bandwidth\.dram operation=\w+: \d+ GB/s, \d\.\d% below the usual"),
        (long_latency(1.2), r"latency\.global footprint=\w+: [\d.]+ cycles, 2\d\.\d% above"),
        (slow_link(0.3), r"bandwidth\.link .*: 1\d\.\d+ GB/s, 2\d% of what PCIe 5 x16 carries"),
    ],
)
def test_just_the_faulty_cards_fail(files, faulty, loss, words):
    rows = files.json(rack(dict.fromkeys(faulty, loss)), "check", status=3)
    assert {row["index"]: row["status"] for row in rows} == {
        index: "fail" if index in faulty else "pass" for index in range(8)
    }
    assert re.match(words, rows[0]["reasons"][0])


def test_the_table_leads_with_the_answer_and_has_a_line_for_each_card(files):
    slow = edited(healthy(1, loss=slow_dram(0.8)), telemetry={"memory_clock_mhz": 2600})
    records = (
        healthy(0)
        + slow
        + healthy(2, loss=loss_in(0.96, "bandwidth.dram", ["bandwidth"], operation="write"))
    )
    lines = files.cli(records, "check", status=3).stdout.splitlines()
    assert lines[0] == "3 cards: 1 fails, 1 has a warning, 1 passes."
    assert [line.split("  ")[0] for line in lines[2:]] == ["rack GPU 1", "rack GPU 2", "rack GPU 0"]
    assert "likely cause: memory_clock_mhz 2600 (usually 3201) (and 2 more)" in lines[2]
    detail = files.cli(records, "check", "--detail", "--device=*-1", status=3).stdout
    assert detail.count("below the usual") == 1 + 3 and "pcie" in detail
    rows = list(
        csv.DictReader(io.StringIO(files.cli(records, "check", "--format=csv", status=3).stdout))
    )
    assert rows[0]["reasons"].count("). bandwidth.dram") == 2


def test_a_large_fleet_lists_only_the_cards_that_do_not_pass(files):
    done = files.cli(rack({20: slow_dram(0.5)}, size=24), "check", status=3)
    assert len(done.stdout.splitlines()) == 3


@pytest.mark.parametrize(
    "changes, status, words",
    [
        ({"start": {"row_remap_failed": 1}}, "fail", "return the card"),
        ({"end": {"row_remap_pending": 1}}, "fail", "until the card is reset"),
        ({"end": {"ecc_uncorrected": 2}}, "fail", "ecc_uncorrected is 2"),
        ({"start": {"pages_retired_corrected": 40, "pages_retired_uncorrected": 23}}, "fail", "63"),
        ({"end": {"recovery_action": "reboot"}}, "fail", "reboot"),
        ({"end": {"xids": "13 79"}}, "fail", "Xid 79: the card fell off the bus"),
        ({"end": {"xids": "119"}}, "fail", "Xid 119"),
        ({"end": {"xids": "92"}}, "warn", "Xid 92"),
        ({"end": {"xids": "13 43"}}, "pass", ""),
        ({"end": {"power_brake_us": 500}}, "fail", "power supply"),
        ({"end": {"pcie_replays": 500}}, "warn", "pcie_replays rose by 499"),
        ({"start": {"pcie_replays": 500, "ecc_corrected": 9, "power_brake_us": 7}}, "pass", ""),
        ({"start": {"ecc_uncorrected_lifetime": 1, "rows_remapped_uncorrected": 1}}, "pass", ""),
        ({"properties": {"pcie_lanes": 8}}, "fail", "8 of its 16 lanes"),
        ({"telemetry": {"sm_clock_mhz": 1410}}, "warn", "about 1410 MHz, and usually 1980"),
        ({"telemetry": {"throttle_reasons": "power-cap"}, "flags": ["throttled"]}, "warn", "cap"),
        (
            {"telemetry": {"throttle_reasons": "power-brake"}, "flags": ["throttled"]},
            "fail",
            "brake",
        ),
        ({"flags": ["tenant"]}, "unknown", "another process"),
    ],
)
def test_readings_and_telemetry(files, changes, status, words):
    exit_status = {"fail": 3, "unknown": 1}.get(status, 0)
    [row] = files.json(edited(healthy(), **changes), "check", status=exit_status)
    assert row["status"] == status and words in " ".join(row["reasons"])


def test_a_card_that_was_reset_and_measured_again_passes(files):
    before = edited(healthy(suite="quick"), end={"xids": "48", "ecc_uncorrected": 1})
    files.cli(before + healthy(day=2), "check")


def test_a_link_that_trained_down_is_the_cause(files):
    records = edited(healthy(loss=slow_link(0.48)), properties={"pcie_generation": 4})
    [row] = files.json(records, "check", status=3)
    assert row["reasons"][0].endswith("likely cause: the link runs at PCIe 4 x16")


def test_a_run_that_does_not_tell_its_slot_should_have_the_usual_lanes(files):
    records = placed(card("h200-y").rounds["quick"][0], "h", properties={"pcie_lanes": 8})
    assert "8 of its 16 lanes" in files.cli(records, "check", status=3).stdout


def test_a_later_run_that_does_not_tell_its_link_hides_no_narrow_one(files):
    quick = card("h200-y").rounds["quick"][0]
    run, result = placed(quick, "h", day=0.5, properties={})[:2]
    result["result"]["benchmark"] = "script.mine"
    records = placed(quick, "h", properties={"pcie_lanes": 8}) + [run, result]
    assert "8 of its 16 lanes" in files.cli(records, "check", status=3).stdout


def test_a_link_is_held_to_what_its_slot_allows(files):
    older_host = {"pcie_generation": 4, "pcie_max_generation": 4}
    files.cli(edited(healthy(loss=slow_link(0.48)), properties=older_host), "check")


@pytest.mark.parametrize(
    "status, reason, verdict",
    [
        ("failed", "wrong output: bit 3 at address 0x10", "fail"),
        ("failed", "cuStreamSynchronize: CUDA_ERROR_ECC_UNCORRECTABLE", "fail"),
        ("failed", "the runner was stopped after 120 s of silence", "unknown"),
        ("unsupported", "out of memory", "unknown"),
    ],
)
def test_a_good_figure_does_not_hide_a_later_failure(files, status, reason, verdict):
    later = without_figures(healthy(day=1), "bandwidth.dram", status, reason)
    [row] = files.json(healthy() + later, "check", status=3 if verdict == "fail" else 1)
    assert row["status"] == verdict and reason in row["reasons"][0]


@pytest.mark.parametrize("reason, xids", [("wrong output: bit 3", "none"), ("it hung", "119")])
def test_a_retry_that_goes_well_does_not_undo_a_fault(files, reason, xids):
    died = without_figures(
        edited(healthy(), end={"xids": xids}), "bandwidth.dram", "failed", reason
    )
    files.cli(died + healthy(day=0.01), "check", status=3)
    files.cli(died + healthy(day=2), "check")


def test_a_load_that_once_gave_way_does_not_leave_a_card_unknown_for_good(files):
    accept = placed(card("h200-h").rounds["accept"][0], "rack", 7)
    cut_short = without_figures(accept, "compute.gemm", "failed", "the load gave way")
    files.cli(cut_short, "check", status=1)
    files.cli(cut_short + healthy(7, day=2), "check")


def test_a_model_without_a_baseline_is_judged_by_its_readings_and_pins(files):
    def judge(records, status):
        [row] = files.json(records, "check", status=status)
        assert row["baseline"] is None
        return row["status"], row["reasons"][0]

    new = {"model": "NVIDIA X900"}
    assert judge(healthy(**new), 1) == (
        "unknown",
        "no baseline has this model; `gpufarm baseline create` learns one",
    )
    assert judge(healthy(loss=slow_dram(0.5), **new), 3)[1].endswith("48% of the pin rate")
    assert judge(edited(healthy(**new), end={"row_remap_failed": 1}), 3)[0] == "fail"


def test_a_product_is_judged_only_against_the_same_library(files):
    slow = placed(
        card("h200-h").rounds["accept"][0], "h", loss=loss_in(0.9, "compute.gemm", ["rate"])
    )
    assert "compute.gemm" in files.json(slow, "check", status=3)[0]["reasons"][0]
    older = edited(slow)
    for facts in (record.get("result", {}).get("facts", {}) for record in older):
        facts.update({"cublaslt_version": 120901} if "cublaslt_version" in facts else {})
    files.cli(older, "check")


def test_too_few_cards_and_no_cards_do_not_pass(files):
    done = files.cli(rack(size=7), "check", "--expect=8", status=1)
    assert done.stdout.startswith("7 cards: 7 pass; 8 expected.")
    assert "'rack'" in files.cli(rack(size=1), "check", "--host=rakc", status=1).stderr
    assert "host 'other'" in files.cli(rack(size=1), "check", "--host=rack,other", status=1).stderr


HOOK_CASES = {
    "pass": (lambda: healthy(), [], (0, 0, 0), "GPU OK: 1 card: 1 passes"),
    "warn": (
        lambda: edited(healthy(), end={"xids": "92"}),
        [],
        (1, 0, 0),
        "GPU WARNING: rack GPU 0 Xid",
    ),
    "fail": (
        lambda: healthy(loss=slow_dram(0.5)),
        [],
        (2, 1, 1),
        "GPU CRITICAL: rack GPU 0 bandwidth",
    ),
    "unknown": (lambda: healthy(model="X"), [], (3, 0, 2), "GPU UNKNOWN: rack GPU 0 no baseline"),
    "absent": (lambda: healthy(), ["--expect=2"], (2, 1, 1), "GPU CRITICAL: 1 card: 1 passes; 2 e"),
}


@pytest.mark.parametrize("case", HOOK_CASES)
def test_each_hook_gets_its_own_status_and_one_line(files, case):
    records, options, statuses, start = HOOK_CASES[case]
    for style, status in zip(("nagios", "slurm", "npd"), statuses):
        done = files.cli(records(), "check", "--style", style, *options, status=status)
        [line] = done.stdout.splitlines()
        assert line.startswith(start) and done.stderr == ""
        assert bool(re.search(r" \| pass=\d warn=\d unknown=\d fail=\d$", line)) == (
            style == "nagios"
        )
        assert len(done.stdout.encode()) <= 80 or style != "npd"


def test_a_hosts_name_cannot_break_a_hooks_line(files):
    records = healthy(host="a|b=1\n" + "é" * 60, loss=slow_dram(0.5))
    assert files.cli(records, "check", "--style=nagios", status=2).stdout.count("|") == 1
    assert files.cli(records, "check", "--style=npd", status=1).stdout.endswith("é\n")


@pytest.mark.parametrize("mistake", [["absent.jsonl"], ["--bogus"], ["--run=helth"]])
def test_to_a_hook_a_mistake_is_unknown_and_never_a_faulty_card(mistake):
    assert gpufarm("check", "--style=nagios", *mistake, status=3).stdout.startswith("GPU UNKNOWN: ")
    gpufarm("check", *mistake, "--style", "npd", status=2)
    gpufarm("check", *mistake, status=2)


def dcgm(day, status, version="4.2"):
    """A result of `dcgmi diag` on the first card of the rack, with no readings."""
    [run] = [one["run"] for one in healthy(day=day) if "run" in one][:1]
    device = {key: run["device"][key] for key in ("uuid", "kind", "model")}
    passed = {"metric": "passed", "unit": "count", "better": "higher", "value": 1}
    outcome = {"figures": [passed]} if status == "measured" else {"reason": "a pattern differs"}
    result = {"benchmark": "dcgm.memtest", "version": version, "status": status, **outcome}
    return [
        {"run": {"id": run["id"], "time_us": run["time_us"], "host": "rack", "device": device}},
        {"result": {**result, "time_us": run["time_us"]}},
    ]


def test_a_failed_dcgm_test_warns_until_it_passes(files):
    failed = dcgm(1, "failed") + healthy(day=5)
    [row] = files.json(failed, "check")
    assert (row["status"], row["reasons"]) == ("warn", ["dcgm.memtest failed: a pattern differs"])
    for version in "4.2", "4.3":
        assert files.json(failed + dcgm(6, "measured", version), "check")[0]["status"] == "pass"


def test_a_later_import_hides_no_fault(files):
    records = edited(healthy(), start={"row_remap_failed": 1}) + dcgm(3, "measured")
    assert files.json(records, "check", status=3)[0]["action"] == "return"


@pytest.mark.parametrize("xid", ["8", "109"])
def test_a_users_kernel_that_never_ends_is_no_fault_of_the_card(files, xid):
    later = edited(healthy(day=0.1), end={"xids": xid})
    assert files.json(later, "check", status=None)[0]["cause"] == "xid"
    run, result = later[0], dcgm(0.1, "failed")[1]
    result["result"]["benchmark"] = "program.endless"
    assert files.json([*healthy(), run, result], "check")[0]["status"] == "pass"
