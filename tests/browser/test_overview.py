"""The first page, and a card's page."""

import pytest
from recorded_cards import slow_dram

from support.alerting import ALERTS_ON, REMAP_FAILED, alerts, bring, card, settle
from support.browser import STAIRCASE
from support.programs import ROOT
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import sweep


def tiles(page):
    return page.script("return [...document.querySelectorAll('.tile')].map(t => t.textContent)")


def test_a_farm_with_only_the_examples_opens_on_their_comparison(browser, bare_farm):
    link = bare_farm.cli("dashboard").stdout.strip()
    assert "No GPU has joined or been measured yet" in browser.visit(bare_farm, link).text
    bare_farm.cli("import", "--recorded", ROOT / "examples/recorded/h200.jsonl")
    page = browser.visit(bare_farm)
    assert page.driver.current_url.endswith("#/compare") and page.marks(STAIRCASE)
    bring(bare_farm, card("gpu1"))
    assert "Every card passes" in browser.visit(bare_farm).text


def test_a_failing_card_leads_to_its_page_where_its_alert_is_acknowledged(
    browser, new_farm, context
):
    farm = new_farm("--no-agent", env=ALERTS_ON)
    for ago in range(14, 0, -1):
        loss = slow_dram(0.8) if ago <= 5 else None
        bring(farm, card("gpu1", 0, ago), card("gpu1", 1, ago, loss=loss))
    ScriptedAgent(context, farm, "SCRIPTED-0", "gpu2")
    farm.cli("submit", *sweep(1), "--name=over")
    farm.cli("cancel", 1)
    farm.cli("submit", *sweep(1), "--name=waiting")
    settle(farm)
    [alert] = alerts(farm)

    page = browser.sign_in(farm, farm.token("viewer"), view="overview")
    assert tiles(page) == ["1 fail", "0 warn", "1 unknown", "1 pass"]
    checked = farm.json("check", status=3)
    assert [row[1] for row in page.rows("Cards")] == ["fail", "unknown"]
    assert page.rows("Cards")[0][2].startswith(checked[0]["reasons"][0])
    assert [row[:2] for row in page.rows("Jobs")] == [["2 · waiting", "queued"]]
    assert {row[1] for row in page.rows("Changes")} == {"gpu1 GPU 1"}
    assert alert["summary"] in page.text and not page.all(".alert button")
    page.one(".tile.pass").click()
    assert [row[0] for row in page.rows("Cards")] == ["gpu1 GPU 0"]

    page = browser.sign_in(farm, view="overview").click("gpu1 GPU 1")
    file = farm.json("device", "gpu1:1")
    assert all(text in page.text for text in file["health"]["reasons"] + file["health"]["commands"])
    read = next(one for one in file["health"]["figures"] if one["params"] == {"operation": "read"})
    drawn = [mark["y"] for mark in page.marks("bandwidth.dram operation = read: bandwidth")]
    assert drawn == pytest.approx([one["value"] for one in read["past"]], rel=1e-3)
    page.click("Acknowledge").type("reason", "RMA 4711")
    page.type("until", "yesterday")
    page.click("Acknowledge", "dialog").wait_for_text("is no time to come")
    assert "400" in page.errors()[0]
    page.type("until", "3d")
    page.click("Acknowledge", "dialog").wait_for_text("UTC: RMA 4711")
    assert [(one["state"], one["ack_reason"]) for one in alerts(farm)] == [("acked", "RMA 4711")]

    page.open("overview")
    bring(farm, card("gpu1", 0, readings=REMAP_FAILED))
    page.wait_for_text("Alerts: 1 open")
    page.wait_for_script("return document.querySelector('.tile').textContent == '2 fail'")
    assert "knows no device 'gpu9:9'" in page.open("card?id=gpu9:9").text
    assert "404" in page.errors()[0]
