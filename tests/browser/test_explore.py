"""The pages Explore and Compare, held against the API."""

import math

import pytest

from support.programs import ROOT, catalogue
from support.result_files import result, run, store

H100, H200 = "NVIDIA H100 80GB HBM3", "NVIDIA H200"


@pytest.fixture(scope="module")
def farm(new_module_farm):
    farm = new_module_farm("--no-agent")
    farm.cli("import", "--recorded", *sorted(ROOT.glob("examples/recorded/*.jsonl")))
    return farm


@pytest.fixture
def page(browser, farm):
    return browser.sign_in(farm)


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
