"""What the dashboard draws from the recorded H100 and H200, held against the API."""

import csv
import io
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from selenium.webdriver import ActionChains, Keys

from support.browser import STAIRCASE
from support.examples import H100, H200, import_examples
from support.report_plots import finest_levels

PAGES = "compare report explore history fleet jobs submit".split()


@pytest.fixture(scope="module")
def farm(new_module_farm):
    return import_examples(new_module_farm("--no-agent"), H200)


@pytest.fixture
def page(browser, farm):
    return browser.sign_in(farm).open("compare")


def figures(farm, group, benchmark, metric, by="model", **pins):
    held = (f"--param={name}={value}" for name, value in pins.items())
    rows = farm.json("compare", "--by", by, "--benchmark", benchmark, "--metric", metric, *held)
    return [row for row in rows if row["group"] == group and row["value"] is not None]


def assert_drawn(marks, model, rows, x):
    drawn = sorted((round(mark["x"], 2), mark["y"]) for mark in marks if model in mark["tip"])
    stored = sorted((row["params"][x], row["value"]) for row in rows)
    assert len(drawn) == len(stored) > 0
    for ours, theirs in zip(drawn, stored):
        assert ours == pytest.approx(theirs, rel=1e-3)


@pytest.mark.parametrize("unit", ["cycles", "ns"])
def test_the_staircase_has_the_apis_figures(page, farm, unit):
    marks = page.click(unit).marks(STAIRCASE)
    for model in H100, H200:
        rows = figures(farm, model, "latency.global", unit, operator="ca", sm="spread")
        assert len(rows) > 70
        assert_drawn(marks, model, rows, "footprint")
    levels = [row for model in (H100, H200) for row in finest_levels(farm, model, unit)]
    labels = [label.text.split() for label in page.all(".levels text")]
    assert [label[-1] for label in labels] == [f"{row['value']:#.3g}".rstrip(".") for row in levels]
    assert labels[0][0] == "L1" and labels[-1][0] == "DRAM"
    assert f"latency ({unit})" in page.text and "log₂" in page.text


def test_the_other_plots_of_compare_have_the_apis_figures(page, farm):
    for model in H100, H200:
        rows = figures(farm, model, "hiding.memory", "bandwidth", width=16, arithmetic=0)
        assert_drawn(page.marks("Bandwidth by warps on each SM"), model, rows, "warps")
        rows = figures(farm, model, "local.array", "updates", index="unrolled", width=4)
        assert_drawn(page.marks("Private arrays by home"), model, rows, "elements")
        pins = dict(tile=16384, stages=4, blocks=1, arithmetic=0)
        rows = figures(farm, model, "async.pipeline", "bandwidth", **pins)
        bars = [
            bar["x"] for bar in page.marks("Copies to shared memory", "bar") if model in bar["tip"]
        ]
        assert len(rows) == 7 and bars == pytest.approx([row["value"] for row in rows], rel=1e-3)


def test_a_model_keeps_its_colour_and_a_view_its_address(page):
    def colours():
        return {mark["tip"].split("\n")[1]: mark["colour"] for mark in page.marks(STAIRCASE)}

    both = colours()
    assert len(set(both.values())) == 2
    page.click(H100).click("ns")
    alone, drawn = colours(), page.marks(STAIRCASE)
    assert alone == {f"{H200} (recorded)": both[f"{H200} (recorded)"]}
    assert "session" not in page.driver.current_url
    page.driver.refresh()
    assert page.settle().marks(STAIRCASE) == drawn


def test_an_architecture_is_one_curve_that_counts_its_cards(page, farm):
    marks = page.click("Architectures").marks(STAIRCASE)
    rows = figures(farm, "sm_90", "latency.global", "cycles", by="arch", operator="ca", sm="spread")
    assert_drawn(marks, "sm_90 (recorded)", rows, "footprint")
    assert all("2 devices" in mark["tip"] for mark in marks)


def test_an_imported_curve_is_marked_as_another_method(page, farm):
    assert "another method)" not in page.text
    marks = page.click("gpu-benches.latency").marks(STAIRCASE)
    rows = figures(farm, H200, "gpu-benches.latency", "cycles")
    assert_drawn(marks, f"{H200} (gpu-benches.latency, another method)", rows, "footprint")


def test_a_point_has_a_tooltip(page):
    dot = page.all(f"[aria-label='{STAIRCASE}'] [aria-label=dot] > *")[30]
    ActionChains(page.driver).move_to_element(dot).perform()
    tip = page.one(".tooltip").text
    assert "cycles" in tip and "footprint = " in tip and "1 device" in tip


def test_a_plot_downloads_as_svg_and_csv(page, farm):
    page.prefer("dark")
    drawing = ElementTree.fromstring(text := page.download(STAIRCASE, "SVG"))
    words = " ".join(drawing.itertext())
    assert all(part in words for part in (H100, H200, "latency (cycles)", "1 MiB"))
    assert "var(" not in text and drawing.get("color") == "black"
    table = csv.DictReader(io.StringIO(page.download(STAIRCASE, "CSV")))
    rows = figures(farm, H200, "latency.global", "cycles", operator="ca", sm="spread")
    assert {
        int(line["param:footprint"]): float(line["value"])
        for line in table
        if line["model"] == H200
    } == {row["params"]["footprint"]: row["value"] for row in rows}


def test_a_heat_map_has_a_cell_for_each_figure(page, farm):
    page.open(f"explore?benchmark=hiding.memory&model={quote(H200)}&x=warps&split=loads")
    page.choose("at.width", "16 B").click("Heat map")
    rows = figures(farm, H200, "hiding.memory", "bandwidth", width=16, arithmetic=0)
    cells = page.marks("hiding.memory: bandwidth by warps", "cell")
    shown = sorted(
        (float(cell["tip"].split()[0].replace(",", "")), cell["colour"]) for cell in cells
    )
    values, colours = zip(*shown)
    assert values == pytest.approx(sorted(row["value"] for row in rows), rel=1e-3)
    assert colours[0] != colours[-1]


def test_every_page_fits_a_narrow_window_in_the_dark(page):
    def background():
        return page.script("return getComputedStyle(document.documentElement).backgroundColor")

    light = background()
    page.resize(360)
    page.prefer("dark")
    for name in PAGES:
        page.open(name)
        assert page.script("return document.documentElement.scrollWidth") <= 360, name
    assert background() != light
    page.choose("theme", "Light")
    assert background() == light


def test_the_keyboard_reaches_a_control_and_keeps_its_place(page):
    def press(*keys):
        ActionChains(page.driver).send_keys(*keys).perform()
        return page.settle().driver.switch_to.active_element

    assert any(press(Keys.TAB).get_attribute("name") == "unit" for _ in range(20))
    assert press(Keys.ARROW_RIGHT).get_attribute("value") == "ns"
    assert "latency (ns)" in page.text
    assert any(press(Keys.TAB).text == "Table" for _ in range(5))
    press(Keys.ENTER)
    assert len(page.rows(STAIRCASE)) == 100
