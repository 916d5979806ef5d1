"""Plots of many models, on wide and narrow screens, and saved as files."""

import itertools
import math
import re
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from selenium.webdriver import ActionChains

from support.browser import STAIRCASE
from support.report_plots import finest_levels
from support.result_files import result, run, store
from support.scripted_models import scripted_curve, scripted_model

IN_STAIRCASE = f"figure[aria-label='{STAIRCASE}']"
LONG = "Scripted RTX PRO 6000 Blackwell Max-Q Workstation Edition, with a name that goes on"
MODELS = [LONG, *(f"Scripted {letter}" for letter in "BCDEF")]
MANY = [f"Scripted many {number:02}" for number in range(18)]
SVG = "{http://www.w3.org/2000/svg}"

# The texts of plots that reach past their figure's card.
STRAYS = """
    return [...document.querySelectorAll('.plot text, .tooltip')].filter(text => {
        const [at, card] = [text, text.closest('figure')].map(one => one.getBoundingClientRect());
        return at.width > 0 && (at.left < card.left || at.right > card.right);
    }).map(text => text.textContent)"""

LOOKS = """
    return Object.fromEntries([...document.querySelectorAll('.legend [data-colour]')].map(one =>
        [one.textContent, [one.dataset.colour, one.querySelector('path + path').getAttribute('d')]]
    ))"""

BOXES = """
    return [...document.querySelectorAll(arguments[0])]
        .map(one => one.getBoundingClientRect().toJSON())"""


@pytest.fixture(scope="module")
def farm(new_module_farm, tmp_path_factory):
    farm = new_module_farm("--no-agent")
    shown = "latency.global", "report.levels", "hiding.memory", "async.pipeline"
    for place, model in enumerate(MODELS):
        farm.cli("import", "-", input=scripted_model(model, 1 + place / 10, shown))
    peer = scripted_curve(tmp_path_factory.mktemp("peer") / "curve.txt")
    farm.cli("import", peer, "--model", LONG, "--host=lab", "--time=2026-01-01")
    return farm


@pytest.fixture
def page(browser, farm):
    return browser.sign_in(farm).open("compare?overlay=table.latency")


def luminance(colour):
    channels = (int(part) / 255 for part in re.findall(r"\d+", colour))
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear))


def test_no_model_has_anothers_look_or_a_dim_one_and_each_keeps_its_own(browser, bare_farm):
    def looks(view):
        return browser.open(view).script(LOOKS)

    lines = (
        [run(f"SCRIPTED-{place}", model), *(result(place + n, {"n": n}) for n in (1, 2, 3))]
        for place, model in enumerate(MANY)
    )
    store(bare_farm, *itertools.chain(*lines))
    browser.sign_in(bare_farm)
    everyone = looks("explore")
    colours, shapes = zip(*everyone.values())
    assert sorted(everyone) == MANY and len(set(colours)) == len(MANY)
    assert len(set(shapes[:12])) == 12
    assert looks(f"history?model={quote(MANY[7])}") == {MANY[7]: everyone[MANY[7]]}

    browser.prefer("dark")
    for by in "model", "device":
        marks = browser.open(f"explore?by={by}").marks("made.up: rate by n")
        surface = browser.script(
            "return getComputedStyle(document.querySelector('figure')).backgroundColor"
        )
        dimmest = min(luminance(mark["colour"]) for mark in marks)
        assert (dimmest + 0.05) / (luminance(surface) + 0.05) >= 3, by  # as WCAG asks of graphics


def test_markers_leave_the_lines_in_sight(page):
    for width in 1300, 390:
        page.resize(width)
        curves = page.settle().settle().all(f"{IN_STAIRCASE} [aria-label=dot]:has([aria-label])")
        assert len(curves) == len(MODELS) + 1
        for curve in curves:
            boxes = page.script(
                "return [...arguments[0].children].map(one => one.getBBox().width)", curve
            )
            markers = [size for size in boxes if size > 4.5]
            assert markers and sum(markers) < width / 5


def test_each_models_levels_lie_above_the_curves(page, farm):
    for model, strip in zip(MODELS, page.all(".levels > g"), strict=True):
        own = finest_levels(farm, model, "cycles")
        labels = [text.text.split()[-1] for text in strip.find_elements("tag name", "text")]
        assert [float(label) for label in labels] == pytest.approx(
            [row["value"] for row in own], rel=2e-3
        )
        [colour] = {
            mark["colour"] for mark in page.marks(STAIRCASE) if f"\n{model}\n" in mark["tip"]
        }
        assert strip.find_element("tag name", "rect").value_of_css_property("fill") == colour
    [strips] = page.script(BOXES, ".levels")
    assert strips["bottom"] <= min(
        one["top"] for one in page.script(BOXES, f"{IN_STAIRCASE} [aria-label=line] path")
    )


def test_a_level_ends_at_its_size(page, farm):
    rows = finest_levels(farm, MODELS[1], "size")
    ends = page.script(
        "const {invert} = arguments[0].ownerSVGElement.scale('x');"
        "return [...arguments[0].querySelectorAll('rect')].map(one => one.getBBox())"
        "    .map(({x, width}) => invert(x + width + 1))",
        page.all(".levels > g")[1],
    )
    assert [math.log2(end) for end in ends[:-1]] == pytest.approx(
        [math.log2(row["value"]) for row in rows], abs=0.01
    )


def test_pointing_at_the_legend_singles_a_model_out(page):
    entry = page.all(f"{IN_STAIRCASE} .legend > g")[2]
    ActionChains(page.driver).move_to_element(entry.find_element("tag name", "text")).perform()
    page.one(".faded")
    [line] = page.all(f"{IN_STAIRCASE} [aria-label=line]:not(.faded)")
    assert line.get_attribute("stroke") == entry.get_attribute("data-colour")


@pytest.mark.parametrize(
    "view",
    [
        "compare?overlay=table.latency",
        "explore?benchmark=hiding.memory&x=warps&split=loads&as=heat",
        "history",
        "report?" + "&".join(f"model={quote(model)}" for model in MODELS),
    ],
    ids=lambda view: view.partition("?")[0],
)
def test_no_text_leaves_a_narrow_screen(browser, farm, view):
    browser.resize(390)
    page = browser.sign_in(farm).open(view)
    assert page.all(".plot text") and page.script(STRAYS) == []


def test_no_tooltip_leaves_a_narrow_screen(page):
    page.resize(390)
    dots = page.settle().settle().all(f"{IN_STAIRCASE} [aria-label=dot] > [aria-label*='Max-Q']")
    seen = set()
    for dot in dots[0], dots[40], dots[-1]:
        page.script("arguments[0].scrollIntoView({block: 'center'})", dot)
        ActionChains(page.driver, duration=0).move_to_element(dot).perform()
        seen.add(page.one(".tooltip").text)
        assert page.script(STRAYS) == []
    assert len(seen) == 3


def test_a_saved_plot_stands_alone(page, tmp_path):
    page.prefer("dark")
    text = page.download(STAIRCASE, "SVG")
    shown = " ".join(
        "".join(one.itertext()) for one in ElementTree.fromstring(text).iter(f"{SVG}text")
    )
    for words in STAIRCASE, "operator = ca", "sm = spread", "another method", "DRAM ", *MODELS:
        assert words in shown
    assert "var(" not in text
    (tmp_path / "saved.svg").write_text(text)
    page.driver.get((tmp_path / "saved.svg").as_uri())
    page.requests()
    [paper] = page.script(BOXES, ":root > rect")
    for box in page.script(BOXES, "text"):
        assert (
            box["left"] >= 0 and box["right"] <= paper["right"] and box["bottom"] <= paper["bottom"]
        )
    assert page.one(".legend text").value_of_css_property("fill") == "rgb(0, 0, 0)"
