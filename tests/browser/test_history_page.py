"""The page History, held against the API."""

from itertools import combinations
from urllib.parse import quote

import pytest
from selenium.webdriver import ActionChains

from support.examples import H200
from support.histories import Cards
from support.programs import ROOT
from support.racks import fitted
from support.result_files import store

FIRST, SECOND = (f"GPU-{start}-0000-4000-8000-000000000000" for start in ("920e1111", "77ab2222"))
SIDES = ("left", "right"), ("top", "bottom")
LABELS = """
    return [...document.querySelectorAll('.annotations text')].map(label => {
        const {x: left, y: top, width, height} = label.getBBox();
        const [right, bottom] = [left + width, top + height];
        return {kind: label.classList[0], text: label.textContent, left, right, top, bottom};
    })"""


def made_up_past():
    cards = Cards()
    for day, driver in enumerate(["570", "580", "570", "580"], 1):
        cards.run("twice", day * 10, driver=driver).figure("made.twice", 100)
    for card in range(12):
        for day in range(1, 41):
            new = day > 12 + card
            cards.run(f"rolling-{card}", day, driver=f"580.{card % 3}" if new else "570")
            cards.figure("made.rolling", (900 if card % 4 else 1100) if new else 1000)
    for day in range(1, 7):
        cards.run("author", day).lines[-1]["run"]["tags"] = {"commit": f"c{day}"}
        cards.figure("kernel.made", 100 + day, unit="G/s", version="abc"[(day - 1) // 2])
        cards.figure("made.method", 100 + day, version="abc"[(day - 1) // 2])
    for day in 1, 2:
        cards.run("kept", day).figure("made.excluded", 100 + day, {"n": 1}, exact=True)
    cards.run("with-a-long-name", 3).lines[-1]["run"]["excluded"] = "a spike"
    cards.figure("made.excluded", 900, {"n": 1}, exact=True)
    cards.figure("made.excluded", 7, {"n": 2}, exact=True)
    return cards.lines


@pytest.fixture(scope="module")
def farm(new_module_farm):
    farm = new_module_farm("--no-agent")
    farm.cli("import", "--recorded", ROOT / "examples/recorded/h200.jsonl")
    store(farm, *made_up_past())
    store(farm, *fitted(FIRST, 3, pcie_lanes=8, power_limit_w=350), *fitted(SECOND, 4))
    return farm


@pytest.fixture
def page(browser, farm):
    return browser.sign_in(farm)


def test_a_click_in_history_shows_samples_and_provenance(page, farm):
    page.open("history?benchmark=bandwidth.dram&at.operation=copy&host=h200-k")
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


def labels(page, kind):
    found = sorted(page.script(LABELS), key=lambda label: label["left"])
    return [label["text"] for label in found if label["kind"] == kind]


def open_first_result(page):
    page.one("[aria-label=Results] td a").click()
    return page.settle()


def test_a_result_closes_with_the_filter_that_leaves_it_out(page):
    open_first_result(page.open(f"history?benchmark=bandwidth.dram&device={FIRST}"))
    shown = page.driver.current_url.rpartition("result=")[2]
    assert FIRST in page.text and f"Result {shown}" in page.text
    assert f"Result {shown}" not in page.enter("device", SECOND).text and FIRST not in page.text
    page.open(f"history?benchmark=bandwidth.dram&device={SECOND}&result={shown}")
    assert "is not among these figures" in page.text and FIRST not in page.text
    assert FIRST in page.click(f"Result {shown}").text and len(page.marks()) == 1


def test_a_result_has_the_properties_and_readings_of_its_card(page, farm):
    [row, *_] = farm.json("results", "--device", FIRST)
    stored = farm.json("show", row["id"])
    shown = dict(
        page.open(f"history?result={row['id']}").script(
            "return [...document.querySelectorAll('dt')]"
            "    .map(name => [name.innerText, name.nextSibling.innerText])"
        )
    )
    assert {*stored["properties"], *stored["readings"]["start"]} <= shown.keys()
    assert (shown["power_limit_w"], shown["serial"]) == ("350", "SN920e1111")
    assert shown["vbios"] == stored["properties"]["vbios"]


def test_a_card_is_found_by_each_of_its_names(page, farm):
    page.open("history?benchmark=bandwidth.dram&at.operation=copy&metric=bandwidth&host=gpu101")
    printed = sorted(row[1] for row in page.rows("Results"))
    assert printed == ["gpu101 GPU 3", "gpu101 GPU 4"]
    assert all(name in page.one(".legend").text for name in printed)
    point = "--benchmark=bandwidth.dram", "--metric=bandwidth", "--param=operation=copy"
    [stored] = farm.json("results", *point, "--device", FIRST)
    for name in printed[0], "gpu101 GPU-920e1111", "GPU-920e1111", "gpu101:3", "SN920e1111":
        [mark] = page.enter("device", name).marks()
        assert mark["y"] == pytest.approx(stored["value"], rel=1e-4), name
    printed = page.open("history?benchmark=made.excluded").rows("Results")[0][1]
    assert len(page.enter("device", printed).marks()) == 1


def test_cards_that_have_had_one_place_go_by_their_uuids(browser, bare_farm):
    store(bare_farm, *fitted(FIRST, 3), *fitted(SECOND, 3, day=1))
    page = browser.sign_in(bare_farm, view="history?benchmark=bandwidth.dram")
    names = ["gpu101 GPU-77ab2222", "gpu101 GPU-920e1111"]
    assert [row[1] for row in page.rows("Results")] == names
    assert [one.text for one in page.all(".legend [data-colour]")] == names


def test_the_report_takes_each_name_that_its_field_asks_for(page):
    field = page.open("report").one("[name=device]")
    assert field.get_attribute("placeholder") == "host:index, serial or UUID"
    for name in "gpu101:3", "SN920e1111", FIRST:
        assert FIRST in page.open("report").enter("device", name).one(".answer h3").text, name


def test_excluded_figures_are_drawn_and_flatten_no_others(page):
    *kept, excluded = page.open("history?benchmark=made.excluded").marks()
    assert [mark["y"] for mark in kept] == pytest.approx([101, 102], rel=1e-4)
    assert 102 < excluded["y"] < 103 and excluded["tip"].startswith("900 GB/s")
    assert excluded["colour"] == "none" and "Hollow points are excluded" in page.text
    [alone] = page.choose("at.n", "2").marks()
    assert alone["y"] == pytest.approx(7, rel=1e-4)
    assert "a spike" in open_first_result(page).text
    page.open("explore?benchmark=made.excluded&device=*long-name")
    assert "2 figures left out: excluded (a spike)" in page.text
    assert page.click("History", "main").rows("Results")[0][-1] == "excluded"


def test_each_upgrade_to_one_driver_is_marked(page):
    page.open("history?benchmark=made.twice")
    assert labels(page, "upgrades") == ["driver 580", "driver 570", "driver 580"]


@pytest.mark.parametrize("width", [1300, 390])
def test_no_label_prints_over_another_in_a_rolling_upgrade(page, farm, width):
    page.resize(width)
    page.open("history?benchmark=made.rolling")
    assert sorted(labels(page, "upgrades")) == [f"driver 580.{n}" for n in range(3)]
    changes = farm.json("changes", "--benchmark=made.rolling", "--each")
    assert sum(int(text.split()[-2]) for text in labels(page, "changes")) == len(changes) == 12
    found = page.script(LABELS)
    room = page.one(".plot").size["width"]
    assert all(0 <= label["left"] and label["right"] <= room for label in found)
    for a, b in combinations(found, 2):
        gaps = [x[start] - y[end] for x, y in ((a, b), (b, a)) for start, end in SIDES]
        assert max(gaps) >= 0, (a, b)


def test_a_users_kernel_is_followed_across_its_versions_and_a_method_is_not(page, farm):
    marks = page.open("history?benchmark=kernel.made").marks()
    stored = farm.json("history", "--benchmark=kernel.made")
    assert [mark["y"] for mark in marks] == pytest.approx([row["value"] for row in stored], 1e-4)
    assert len(page.all(".plot [aria-label=line] path")) == 1
    assert labels(page, "versions") == ["version b", "version c"]
    assert "version b (was a)\ncommit = c3" in marks[2]["tip"]
    page.open("history?benchmark=made.method")
    assert len(page.all(".plot [aria-label=line] path")) == 3 and not labels(page, "versions")
