"""The page History, held against the API."""

from urllib.parse import quote

import pytest
from selenium.webdriver import ActionChains

from support.programs import ROOT

H200 = "NVIDIA H200"


@pytest.fixture(scope="module")
def farm(new_module_farm):
    farm = new_module_farm("--no-agent")
    farm.cli("import", "--recorded", ROOT / "examples/recorded/h200.jsonl")
    return farm


@pytest.fixture
def page(browser, farm):
    return browser.sign_in(farm)


def test_a_click_in_history_shows_samples_and_provenance(page, farm):
    page.open(f"history?benchmark=bandwidth.dram&at.operation=copy&model={quote(H200)}")
    ActionChains(page.driver).move_to_element(page.one("[aria-label=dot] > *")).click().perform()
    page.wait_for_text("To repeat it")
    shown = farm.json("show", page.driver.current_url.rpartition("result=")[2])
    assert (shown["model"], shown["params"]) == (H200, {"operation": "copy"})
    drawn = [mark["y"] for mark in page.settle().marks("Samples")]
    assert drawn == pytest.approx(shown["samples"], rel=1e-5)
    assert all(
        shown[field] in page.text for field in ("device", "driver", "kernel_hash", "command")
    )


def test_what_other_programs_printed_on_a_card_is_drawn(browser, bare_farm):
    bare_farm.cli("import", ROOT / "tests/cards/programs.jsonl")
    page = browser.sign_in(bare_farm)
    for benchmark, metric in [
        ("nvbandwidth.host_to_device_memcpy_ce", "bandwidth"),
        ("nvbench.throughput_bench", "cold/time/gpu/mean"),
        ("script.softmax", "time"),
    ]:
        rows = bare_farm.json("results", "--benchmark", benchmark, "--metric", metric)
        page.open(f"history?benchmark={benchmark}&metric={quote(metric)}")
        drawn = [mark["y"] for mark in page.marks(f"{benchmark}: {metric} over time")]
        assert drawn == pytest.approx([row["value"] for row in rows], rel=1e-4)
