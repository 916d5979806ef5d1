"""The one file of `--format html`, opened from the disk."""

import json

import pytest
from recorded_cards import slow_dram

from support.comparisons import AWKWARD, TAGS, WORDED, gated_files, tagged_file, worded_files
from support.examples import RECORDED
from support.programs import ROOT, gpufarm, gpufarm_json
from support.racks import Files, edited, healthy
from support.report_plots import (
    assert_cited_figures_are_all_that_is_drawn,
    assert_quoted_figures_are_in_sight,
)


@pytest.fixture
def show(browser, tmp_path):
    """Opens what a command wrote. The file itself must be all that the browser asks for."""

    def open_file(done):
        path = tmp_path / "written.html"
        path.write_text(done.stdout)
        browser.driver.get(path.as_uri())
        assert set(browser.settle().requests()) <= {path.as_uri()}
        return browser

    return open_file


def test_a_comparison_plots_its_figures(show):
    command = ["compare", *RECORDED, "--benchmark=latency.shared", "--benchmark=bandwidth.dram"]
    page, rows = show(gpufarm(*command, "--format=html")), gpufarm_json(*command)
    dots = page.marks("latency.shared: cycles by ways")
    assert sorted((round(dot["x"]), round(dot["y"])) for dot in dots) == sorted(
        (row["params"]["ways"], round(row["value"])) for row in rows if row["metric"] == "cycles"
    )
    bars = page.marks("bandwidth.dram: bandwidth", "bar")
    values = sorted(row["value"] for row in rows if row["metric"] == "bandwidth")
    assert sorted(bar["x"] for bar in bars) == pytest.approx(values, rel=1e-3)
    assert len({bar["colour"] for bar in bars}) == 2
    assert "Ratios are over model NVIDIA H100" in page.text


def test_the_overview_has_every_ratio_of_speeds_and_no_share(show):
    command = ["compare", *RECORDED, "--benchmark=async.producer", "--benchmark=latency.constant"]
    page, rows = show(gpufarm(*command, "--format=html")), gpufarm_json(*command)
    dots = page.marks("Speed against NVIDIA H100 80GB HBM3")
    speeds = [
        row["ratio"] if row["metric"] == "bandwidth" else 1 / row["ratio"]
        for row in rows
        if row["verdict"] != "baseline" and row["metric"] != "pin_share"
    ]
    assert sorted(dot["x"] for dot in dots) == pytest.approx(sorted(speeds), rel=1e-3)
    assert len(page.choose("metric", "pin_share").rows("async.producer")) > 20


def test_ratios_are_worded_as_in_the_terminal(show, tmp_path):
    page = show(gpufarm("compare", *worded_files(tmp_path), "--format=html"))
    for closed in page.all("details.card:not([open]) > summary"):
        closed.click()
        page.settle()
    for name, (*_, words) in WORDED.items():
        assert page.rows(name)[0][-1] == words.replace(" ", "× ", 1)


def test_a_tag_stays_text(show, tmp_path):
    page = show(gpufarm("compare", *tagged_file(tmp_path), "--format=html"))
    assert [cell.get_attribute("textContent") for cell in page.all("th")][1:3] == TAGS
    assert not page.all("b") and len(page.all("script")) == 0


def test_a_gate_leads_and_users_text_stays_text(show, tmp_path):
    page = show(gpufarm("compare", *gated_files(tmp_path, [80] * 3), "--format=html", status=3))
    assert page.one("h2").text == "Regression, in 2 series compared."
    [[card, gate, _, figure, change]] = page.rows("Cards")
    assert AWKWARD in card and AWKWARD in figure
    assert (gate, change) == ("regression", "-20.0%, 100 to 80 GB/s")
    assert page.rows("made.up")[0][-2:] == ["1.25× slower", "regression"]
    assert not page.all("b")


def test_a_report_plots_exactly_the_figures_that_it_cites(show):
    page = show(gpufarm("report", *RECORDED, "--format=html"))
    for question in gpufarm_json("report", *RECORDED)["questions"]:
        assert_quoted_figures_are_in_sight(page, question)
        assert_cited_figures_are_all_that_is_drawn(page, question)


def test_other_methods_are_plotted_as_such(show, tmp_path):
    table = tmp_path / "card.txt"
    steps = [
        (2**power, 30 if power < 17 else 200 if power < 23 else 500) for power in range(12, 29)
    ]
    table.write_text("bytes cycles\n" + "".join(f"{size} {cycles}\n" for size, cycles in steps))
    files = [RECORDED[1], table, ROOT / "examples/published.csv"]
    page, report = show(gpufarm("report", *files, "--format=html")), gpufarm_json("report", *files)
    assert_quoted_figures_are_in_sight(page, report["questions"][0])
    assert_cited_figures_are_all_that_is_drawn(page, report["questions"][0])
    staircase = page.one("figure")
    assert all(name in staircase.text for name in ("NVIDIA H200", "card.txt (table)", "dashed"))
    assert "B200 (published)" in page.one("figure[aria-label='published.levels: cycles']").text
    assert {"sm_70", "sm_100"} < set(page.rows("Evidence 1")[0])


def test_a_report_has_all_its_words_and_fits_a_narrow_window(show):
    page = show(gpufarm("report", *RECORDED, "--format=html"))
    page.resize(360)
    assert page.settle().script("return document.documentElement.scrollWidth") <= 360
    for question in gpufarm_json("report", *RECORDED)["questions"]:
        shown = page.one(f"#question-{question['number']}").text
        parts = [one[part] for one in question["answers"] for part in ("text", "advice", "method")]
        assert all(part.replace("`", "") in shown for part in (*parts, question["comparison"]))
        assert page.rows(f"Evidence {question['number']}") == [
            [row["label"], *row["cells"]] for row in question["table"]["rows"]
        ]


def test_a_models_name_stays_text_in_a_report(show):
    renamed = RECORDED[1].read_text().replace('"NVIDIA H200"', json.dumps(AWKWARD))
    page = show(gpufarm("report", RECORDED[0], "-", "--format=html", input=renamed))
    assert page.driver.title.endswith(f"{AWKWARD} · gpufarm")
    for place in "h1", "h3", "th", ".legend", ".advice":
        assert any(AWKWARD in one.text for one in page.all(place)), place
    assert f"28 MiB on {AWKWARD}" in page.text
    assert not page.all("b, script, a:not([href^='#'])")


def test_a_cards_file_plots_its_past(show, bare_farm, tmp_path):
    host = "<b>node</b>"
    days = [healthy(0, host, day=day, loss=slow_dram(1 - day / 20)) for day in range(3)]
    days[2] = edited(days[2], start={"ecc_corrected": 4}, end={"xids": "92"})
    bare_farm.cli("import", Files(tmp_path).write(sum(days, healthy(1, host))))
    page = show(bare_farm.cli("device", f"{host}:0", "--format=html"))
    assert f"{host} GPU 0: fail" in page.text and "Xid 92" in page.text
    assert [round(dot["y"]) for dot in page.marks("ecc_corrected")] == [0, 4]
    rates = [dot["y"] for dot in page.marks("bandwidth.dram operation = read: bandwidth")]
    assert rates == pytest.approx([rates[0] * share for share in (1, 0.95, 0.9)], rel=1e-3)
