"""Users' text, roles, and what the dashboard says when it has nothing to show."""

import csv
import io
import signal
from contextlib import closing

from support.browser import STAIRCASE
from support.histories import Cards
from support.result_files import store
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import gpu, sweep

MARKUP = "=<img src=x onerror=alert(1)><b>&amp;"
CHANGES = (
    "jobs?source=quick jobs/1/cancel jobs/1/retry devices/drain?device=*&reason=r"
    " devices/resume?device=* tokens?name=n&role=admin"
).split()


def test_markup_shows_as_text(browser, bare_farm, new_rig):
    farm, model = bare_farm, f"model {MARKUP}"
    rig = new_rig(gpu(["measure", "failed"], model=model), reason=f"reason {MARKUP}")
    farm.start_agent("<i>h", f"--label=rack={MARKUP}", env=rig.env)
    farm.wait_for_devices(1)
    farm.cli("submit", *sweep(3), f"--name=job {MARKUP}", "--wait", status=1)
    store(farm, *Cards().run(9, model=MARKUP).figure("made.up", 1, {"n": MARKUP}).lines)
    page = browser.sign_in(farm)
    expected = {
        "compare": [model],
        "report": [model],
        "explore": [model],
        "explore?benchmark=made.up": [MARKUP],
        "history?result=1": [model, "<i>h"],
        "fleet": [model, f"rack = {MARKUP}", "<i>h"],
        "overview": [model, "<i>h"],
        "card?id=SCRIPTED-0": [model, "<i>h"],
        "jobs": [f"job {MARKUP}"],
        "job?id=1": [f"job {MARKUP}", f"reason {MARKUP}", model],
    }
    for view, texts in expected.items():
        page.open(view)
        assert all(text in page.text for text in texts) and not page.all(
            "main :is(img, b, i)"
        ), view

    page.open("explore?benchmark=made.up")
    assert "<img" not in page.download("made.up: rate by n", "SVG")
    [line] = csv.DictReader(io.StringIO(page.download("made.up: rate by n", "CSV")))
    assert line["model"] == line["param:n"] == f"'{MARKUP}"


def test_a_model_whose_name_reads_like_a_pattern_is_shown_alone(browser, bare_farm):
    cards, point = Cards(), {"footprint": 4096, "operator": "ca", "sm": "spread"}
    models = {"Card, [2] *": 10, "Card, [2] b": 20, "Card": 30}
    for model, value in models.items():
        cards.run(value, model=model)
        cards.figure("latency.global", value, point, exact=True, metric="cycles", unit="cycles")
    store(bare_farm, *cards.lines)
    page = browser.sign_in(bare_farm).click("Card").click("Card, [2] b")
    assert [round(mark["y"]) for mark in page.marks(STAIRCASE)] == [10]


def test_the_policy_stops_scripts_and_markup_from_text(browser, bare_farm):
    with closing(bare_farm.send("GET", "/", headers={})) as connection:
        policy = connection.getresponse().headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "*" not in policy
    page = browser.sign_in(bare_farm)
    attempt = "try { document.body.innerHTML = '<b>' } catch (error) { return error.name }"
    assert page.script(attempt) == "TypeError" and "trusted" in page.errors()[0].lower()


def test_a_viewer_is_offered_no_change_and_can_make_none(browser, bare_farm, context):
    farm = bare_farm
    ScriptedAgent(context, farm, "SCRIPTED-0")
    farm.cli("submit", *sweep(1))
    page = browser.sign_in(farm, farm.token("viewer"))
    for view in "fleet", "card?id=SCRIPTED-0", "jobs", "job?id=1", "submit":
        assert not page.open(view).all("main :is(button, .button, textarea)"), view
    assert "A viewer cannot submit jobs" in page.text
    post = """
        const headers = {Authorization: `Bearer ${localStorage.getItem('gpufarm.session')}`};
        return (await fetch(`api/v1/${arguments[0]}`, {method: 'POST', headers})).status"""
    assert {page.script(post, path) for path in CHANGES} == {403}
    assert all("403" in error for error in page.errors())
    assert [job["state"] for job in farm.json("jobs")] == ["queued"]
    assert farm.json("devices")[0]["state"] == "idle"


def test_signing_in_and_out(browser, bare_farm):
    token = bare_farm.token("viewer", name="guest")["GPUFARM_TOKEN"]
    page = browser.visit(bare_farm).open("jobs")
    assert "You are signed out" in page.text and "gpufarm dashboard" in page.text
    page.type("token", "gfapi1.wrong")
    assert page.click("Sign in").one("[role=alert]").text and "401" in page.errors()[0]
    page.type("token", token)
    page.click("Sign in").wait_for_text("No job has been submitted yet")
    session = page.script("return localStorage.getItem('gpufarm.session')")
    assert token not in page.script("return JSON.stringify(localStorage)")
    page.click("Sign out").wait_for_text("You are signed out")
    bare_farm.cli("jobs", env={"GPUFARM_TOKEN": session}, status=1)


def test_an_empty_farm_and_one_that_is_down_say_what_to_do(browser, bare_farm):
    page = browser.sign_in(bare_farm)
    for name in "compare", "report", "explore", "history":
        assert "No GPU has been measured yet" in page.open(name).text
    assert "gpufarm-agent" in page.open("fleet").text
    assert "no such page" in page.open("nowhere").text
    with closing(bare_farm.connect()) as holder:
        holder.cursor().execute("LOCK farm.jobs")
        page.script("location.hash = '#/jobs'")
        page.wait_for_text("Loading…")
    page.settle()
    bare_farm.kill("coordinator", signal.SIGTERM)
    page.wait_for_text("The farm is down")
    bare_farm.up("--no-agent")
    page.wait_for_text("No job has been submitted yet")
    assert all("net::ERR_" in error for error in page.errors())
