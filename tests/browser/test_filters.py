"""The filters that Explore and History share with the command, on few cards and on many."""

import re
from urllib.parse import parse_qs, urlencode

import pytest

from support.histories import Cards
from support.result_files import store
from support.scripted_rig import gpu, sweep

# Each leaves the second card alone.
SECOND_CARD = {
    "param": "n=2",
    "model": "Scripted 2",
    "arch": "sm_2",
    "host": "gpu[2-3]",
    "device": "SCRIPTED-2",
    "slot": "gpu2:02:00.0",
    "driver": "2.*",
    "vbios": "96.2",
    "tag": "commit=c2",
    "label": "rack=r2",
    "toolkit": "12.2",
    "version": "2",
    "since": "2026-03-02",
}


@pytest.fixture(scope="module")
def farm(new_module_farm):
    cards = Cards()
    for n in 1, 2:
        properties = {"vbios": f"96.{n}", "pci": f"0000:0{n}:00.0"}
        device = dict(arch=f"sm_{n}", driver=f"{n}.0", properties=properties)
        cards.run(n, n, f"Scripted {n}", f"gpu{n}", f"12.{n}", **device)
        cards.lines[-1]["run"].update(tags={"commit": f"c{n}"}, labels={"rack": f"r{n}"})
        cards.figure("made.up", 100 * n, {"n": n}, exact=True, version=str(n))
    farm = new_module_farm("--no-agent")
    store(farm, *cards.lines)
    return farm


def plotted(page):
    return sorted(mark["y"] for mark in page.marks())


def address(page):
    return parse_qs(page.driver.current_url.partition("?")[2])


@pytest.mark.parametrize("name", ["explore", "history"])
def test_every_filter_of_the_command_narrows_the_page(browser, farm, name):
    listed = re.findall(r"--(\w+)=\S+\s+(?:Only|From|Before)", farm.cli("results", "--help").stdout)
    page = browser.sign_in(farm).open(name)
    offered = page.script(
        "return [...document.querySelectorAll('main [name], .adder')]"
        "    .map(control => control.name || control.innerText.slice(2))"
    )
    assert {"job", "until"} < set(listed) <= set(offered)

    for filter, value in SECOND_CARD.items():
        page.open(f"{name}?{urlencode({filter: value})}")
        assert page.one(f".filters [name={filter}]").get_attribute("value") == value
        assert plotted(page) == pytest.approx([200], rel=1e-3), filter
    page.open(name).choose("model", "Scripted 1").click("+ until").enter("until", "2026-03-02")
    assert address(page) == {"model": ["Scripted 1"], "until": ["2026-03-02"]}
    assert plotted(page) == pytest.approx([100], rel=1e-3)


def test_a_filter_takes_several_values_and_says_when_it_is_to_blame(browser, farm):
    page = browser.sign_in(farm).open("explore?tag=commit%3Dc1")
    assert len(plotted(page.click("+ tag").enter("tag", "commit=c2"))) == 2
    assert address(page.enter("tag", "")) == {"tag": ["commit=c1"]}
    assert "the nearest known is 'commit=c1'" in page.enter("tag", "comit=c1").text
    assert "'x' should be a whole number" in page.open("history?job=x").text
    assert all("400" in error for error in page.errors())
    assert len(plotted(page.enter("job", ""))) == 1


def test_explore_groups_by_a_tag(browser, farm):
    page = browser.sign_in(farm).open("explore").choose("by", "tag").enter("key", "commit")
    marks = page.marks("made.up: rate by n")
    assert address(page) == {"by": ["tag:commit"]}
    assert [mark["tip"].split("\n")[1][:2] for mark in marks] == ["c1", "c2"]


def test_a_job_leaves_only_its_own_figures(browser, new_farm, new_rig):
    farm = new_farm(env=new_rig(gpu()).env)
    for points in 2, 5:
        farm.cli("submit", *sweep(points), "--wait")
    stored = sorted(row["value"] for row in farm.json("results", "--job=1"))
    page = browser.sign_in(farm)
    assert plotted(page.open("explore?job=1")) == pytest.approx(stored, rel=1e-3)
    assert len(plotted(page.open("history"))) == 2 and len(plotted(page.open("history?job=1"))) == 1


def test_8000_cards_make_no_long_list_and_no_large_reply(browser, bare_farm):
    cards = Cards()
    for card in range(8000):
        cards.run(card, host=f"gpu{card // 8}").figure("made.up", 500 if card == 4321 else 1000)
    store(bare_farm, *cards.lines)
    page = browser.sign_in(bare_farm).open("explore?by=device")
    page.driver.refresh()  # to forget the first page's requests
    assert "8,000 groups are too many" in page.settle().text
    assert len(page.enter("host", "gpu7").marks("made.up: rate", "bar")) == 8

    drawn = plotted(page.open("history"))
    values = bare_farm.column("SELECT value FROM measurements")
    assert "64 of 8,000 cards" in page.text and len(drawn) == 64
    assert (drawn[0], drawn[-1]) == pytest.approx((min(values), max(values)), rel=1e-3)
    assert len(page.all("option")) < 20
    replies = page.script("return performance.getEntriesByType('resource').map(r => r.toJSON())")
    assert 0 < max(one["decodedBodySize"] for one in replies if "/api/" in one["name"]) < 200_000
