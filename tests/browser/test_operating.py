"""Jobs, the fleet and its history, through the dashboard."""

import json
from urllib.parse import quote

import pytest

from support.histories import Cards
from support.programs import wait_until
from support.result_files import store
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import gpu, sweep


def test_a_job_says_why_it_waits_and_what_failed_and_a_device_is_drained(
    browser, new_farm, new_rig
):
    farm = new_farm("--host=h", env=new_rig(gpu(["failed"]), gpu()).env)
    farm.wait_for_devices(2)
    page = browser.sign_in(farm).open("fleet?find=SCRIPTED-1").click("Drain")
    page.type("reason", "a new fan")
    page.click("Drain", "dialog").wait_for_text("drained a new fan")
    assert [device["state"] for device in farm.json("devices")] == ["idle", "drained"]

    farm.sql("UPDATE farm.devices SET gpu_index = right(uuid, 1)::integer")
    farm.cli("submit", *sweep(1), "--spread=each")
    page.open("job?id=1").wait_for_text("as scripted")
    assert "is drained (a new fan)" in page.rows("Tasks")[1][-1]
    assert [row[1].split(",")[0] for row in page.rows("Tasks")] == ["h GPU 0", "h GPU 1"]
    page.click("Fleet").click("Resume").click("Resume", "dialog")
    assert farm.wait_for_job(1)["measured"] == 1


def test_two_versions_are_told_apart_everywhere(browser, bare_farm):
    rows = [
        f"2026-03-01T10:00:0{version}Z,SCRIPTED-0,Scripted A,made.up,v{version},n=1,"
        f"registers,registers,{version},{flags}"
        for version, flags in [(1, ""), (2, "throttled")]
    ]
    head = "time,device,model,benchmark,version,params,metric,unit,value,flags"
    bare_farm.cli("import", "-", input="\n".join([head, *rows]))
    page = browser.sign_in(bare_farm).open("compare?table=made.up")
    assert [(row[0], row[-1]) for row in page.rows("Ratios")] == [
        ("made.up (version v1)", "1 registers"),
        ("made.up (version v2)", "throttled 2 registers"),
    ]
    assert "time (registers)" not in page.open("explore").text
    marks = page.open("history").marks("made.up: registers over time")
    assert ["version v2" in mark["tip"] for mark in marks] == [False, True]
    assert "10:00:00" in page.one(".plot").text and "2026-03-01" in page.one(".plot").text


def test_history_marks_a_change_and_fleet_picks_out_the_slow_card(browser, bare_farm, context):
    cards = Cards()
    for day in range(1, 21):
        driver, level = ("570", 1500) if day <= 12 else ("580", 1350)
        for card in range(8):
            cards.run(card, day, host=f"gpu{card}", driver=driver)
            cards.figure("made.up", level * (0.8 if card == 5 else 1))
    store(bare_farm, *cards.lines)
    for card in 4, 5:
        ScriptedAgent(context, bare_farm, f"SCRIPTED-{card}", f"gpu{card}", "Scripted A")

    page = browser.sign_in(bare_farm).click("History")
    stored = sorted(row["value"] for row in bare_farm.json("results"))
    drawn = sorted(mark["y"] for mark in page.marks("made.up: rate over time"))
    assert drawn == pytest.approx(stored, rel=1e-4) and len(drawn) == 160
    assert page.one(".upgrades").text == "driver 580"
    assert page.one(".changes").text.endswith("(worse), on 8 cards")
    assert {(row[0][:10], row[-1]) for row in page.rows("Changes")} == {
        ("2026-03-13", "driver 570 -> 580")
    }

    page.click("Fleet")
    assert [row[0] for row in page.rows("Outliers")] == ["gpu5 SCRIPTED-5"]
    assert [title.text for title in page.all(".host h2")] == ["gpu5", "gpu4"]
    assert "outlier" in page.rows("gpu5")[0][1] and "outlier" not in page.rows("gpu4")[0][1]


def add_8000_devices(farm):
    farm.sql(
        "INSERT INTO farm.agents (join_token_id, public_key, host, online_until)"
        "    SELECT t.id, n, 'gpu' || n, now() + interval '1 h'"
        "    FROM farm.tokens t, generate_series(1, 1000) n WHERE role = 'join';"
        "INSERT INTO farm.devices (uuid, kind, model, properties, agent_id)"
        "    SELECT format('SCRIPTED-%s-%s', host, n), 'gpu', 'Scripted A', '{}', id"
        "    FROM farm.agents, generate_series(1, 8) n"
    )


def test_a_job_on_8000_devices_lists_a_thousand_tasks_and_the_failed_one_first(browser, bare_farm):
    add_8000_devices(bare_farm)
    bare_farm.cli("submit", "latency.shared", "--spread=each")
    bare_farm.sql("UPDATE farm.tasks SET state = 'failed', ended_at = now() WHERE id = 7000")
    page = browser.sign_in(bare_farm).open("job?id=1")

    assert [row[2] for row in page.rows("Tasks")[:2]] == ["failed", "queued"]
    assert "1 to 25 of 1,000" in page.text and "gpufarm job 1 lists all" in page.text
    listed = json.loads(bare_farm.cli("job", 1, "--format=json", status=1).stdout)
    assert [task["id"] for task in listed["tasks"]] == list(range(1, 8001))


def test_fleet_pages_and_searches_8000_devices(browser, bare_farm):
    add_8000_devices(bare_farm)
    bare_farm.cli("drain", "gpu777", "--reason=repair")
    page = browser.sign_in(bare_farm).click("Fleet")

    def hosts():
        return [title.text for title in page.all(".host h2")]

    assert "all 8,000" in page.text and hosts()[:3] == ["gpu777", "gpu1", "gpu2"]
    # A new listing leaves the keyboard on the same device's button.
    focus = "return document.activeElement.title"
    page.script("arguments[0].focus()", page.all(".host td button")[10])
    before = page.script(focus)
    page.script("document.querySelector('[name=find]').oninput()")
    assert page.script(focus) == before and "Drain gpu1 " in before
    assert page.click("Next").all(".host h2")[0].text == "gpu20"
    page.type("find", "gpu99")
    wait_until(lambda: len(hosts()) == 11, "the search has narrowed the list")
    assert page.open(f"fleet?find={quote('scripted a')}&state=drained") and hosts() == ["gpu777"]
