"""The pages Explore and Compare, held against the API."""

import math

import pytest

from support.browser import STAIRCASE
from support.examples import H100, H200, import_examples
from support.histories import Cards
from support.programs import catalogue
from support.result_files import result, run, store

IMPORTED = "Imported card"


@pytest.fixture(scope="module")
def farm(new_module_farm):
    return import_examples(new_module_farm("--no-agent"), IMPORTED)


@pytest.fixture
def page(browser, farm):
    return browser.sign_in(farm).open("compare")


def test_ratios_follow_the_baseline(page, farm):
    for baseline, other, word in (H100, H200, "faster"), (H200, H100, "slower"):
        rows = farm.json(
            "compare",
            "--by=model",
            "--benchmark=bandwidth.dram",
            "--metric=bandwidth",
            "--baseline",
            baseline,
        )
        shown = page.choose("baseline", baseline).rows("Ratios")
        assert [line[-1] for line in shown if line[0] == "bandwidth.dram"] == [
            f"{max(row['ratio'], 1 / row['ratio']):.2f}× {word}"
            for row in rows
            if row["group"] == other
        ]


def test_ratios_say_where_tenants_could_not_be_known(browser, bare_farm):
    unknown = result(1, benchmark="made.up", flags=["tenants_unknown"])
    known = result(2, benchmark="made.up")
    store(bare_farm, run("SCRIPTED-unknown"), unknown, run("SCRIPTED-known"), known)
    page = browser.sign_in(bare_farm)
    page.open("compare?table=made.up")
    page.wait_for_text("could not tell whether other processes were using SCRIPTED-unknown.")


def test_explore_draws_every_benchmark(page):
    for benchmark in catalogue():
        if benchmark["kind"] == "gpu":
            page.open(f"explore?benchmark={benchmark['name']}")
            assert page.all("[aria-label=dot] > *, [aria-label=bar] > *"), benchmark["name"]


def test_explore_needs_no_code_for_a_new_benchmark(browser, bare_farm):
    swept = (result(n**0.5, {"lanes": n}, benchmark="brand.new") for n in (1, 2, 3))
    store(bare_farm, run(), *swept, result(7, benchmark="no.params"), result(0, benchmark="zero"))
    page = browser.sign_in(bare_farm).click("Explore")
    drawn = [mark["y"] for mark in page.marks("brand.new: rate by lanes")]
    assert drawn == pytest.approx([1, math.sqrt(2), math.sqrt(3)], rel=1e-3)
    [bar] = page.choose("benchmark", "no.params").marks("no.params: rate", "bar")
    assert bar["x"] == pytest.approx(7)
    page.choose("benchmark", "zero")
    assert page.one("[aria-label=bar] rect").get_attribute("width") == "0"


def test_only_a_curve_with_recorded_figures_is_called_recorded(browser, bare_farm):
    cards = Cards()
    for card, model, points in (1, "A", [1, 2]), (2, "B", [1, 2]), (3, "C", [1, 2]), (4, "C", [1]):
        cards.run(card, model=model, driver="580")
        if card in (1, 3):
            cards.recorded()
        for n in points:
            cards.figure("made.up", 100 * card, {"n": n})
    store(bare_farm, *cards.lines)
    page = browser.sign_in(bare_farm)

    def curves(by):
        marks = page.open(f"explore?by={by}").marks("made.up: rate by n")
        return {mark["tip"].split("\n")[1] for mark in marks}

    assert curves("driver") == {"580 (A; recorded)", "580 (B)", "580 (C; partly recorded)"}
    assert curves("model") == {"A (recorded)", "B", "C (partly recorded)"}
    titles = [title.text for title in page.open("compare?table=made.up").all("th")]
    assert {"A (recorded)", "B", "C (partly recorded)"} < set(titles)


@pytest.mark.parametrize("picked", [f"model={H200}", "by=arch"])
def test_an_overlay_is_drawn_though_its_model_is_not_picked(page, farm, picked):
    marks = page.open(f"compare?{picked}").click("gpu-benches.latency").marks(STAIRCASE)
    stored = farm.json("results", "--benchmark=gpu-benches.latency", "--metric=cycles")
    drawn = sorted(mark["y"] for mark in marks if f"{IMPORTED} (gpu-benches" in mark["tip"])
    assert drawn and drawn == pytest.approx(sorted(row["value"] for row in stored), rel=1e-3)
    assert f"so it is drawn for {IMPORTED}" in page.text


def test_an_imported_model_as_the_baseline_says_what_it_has(page):
    page.choose("baseline", IMPORTED)
    assert f"{IMPORTED} has none of these figures" in page.text and not page.all("[role=alert]")
    assert page.click("gpu-benches.latency", ".empty").rows("Ratios")
    page.open("compare?table=gpu-benches.latency")
    assert f"Ratios to {IMPORTED}" in page.text and page.rows("Ratios")
