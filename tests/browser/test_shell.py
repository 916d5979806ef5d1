"""What every page shares: sessions, a coordinator that hangs, dialogs, and the reader's place."""

import os
import signal

import pytest

from support.programs import wait_until
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import sweep

SCROLLER = "document.querySelectorAll('.host .scroller')[arguments[0]]"


@pytest.fixture
def farm(bare_farm, context):
    for number in range(8):
        ScriptedAgent(context, bare_farm, f"SCRIPTED-{number}", f"gpu{number}", "W" * 27)
    bare_farm.sql("UPDATE farm.agents SET online_until = now() + interval '1 h'")
    return bare_farm


def test_a_hung_coordinator_is_told_of_and_its_return_too(browser, bare_farm):
    page = browser.sign_in(bare_farm, view="jobs")
    coordinator = bare_farm.pid("coordinator")
    os.kill(coordinator, signal.SIGSTOP)
    try:
        page.wait_for_text("Waiting for the coordinator")
        page.wait_for_text("The farm is down")
    finally:
        os.kill(coordinator, signal.SIGCONT)
    page.wait_for_text("No job has been submitted yet")
    assert "Waiting for" not in page.text


def test_a_dead_link_signs_nobody_out_and_a_revoked_token_does_anywhere(browser, farm):
    dead = farm.cli("dashboard", env=farm.token("viewer", name="gone")).stdout.strip()
    farm.cli("token", "revoke", "gone")
    assert "You are signed out" in browser.visit(farm, dead).text
    page = browser.sign_in(farm, farm.token("admin", name="ops"), view="fleet")
    page.visit(farm, dead).wait_for_text("You are still signed in")
    assert "ops · admin" in page.text and "session" not in page.driver.current_url

    page.open("fleet").click("Drain").type("reason", "too late")
    # The page's next refresh may close the dialog first.
    page.script("window.form = document.querySelector('dialog form')")
    farm.cli("token", "revoke", "ops")
    page.script("form.requestSubmit()")
    page.wait_for_text("You are signed out")
    wait_until(lambda: not page.all("dialog"), "the dialog has gone")
    assert "ops · admin" not in page.text and all("401" in error for error in page.errors())


def test_a_dialog_ends_with_its_page_and_an_update_keeps_the_readers_place(browser, farm):
    page = browser.sign_in(farm, view="jobs").click("Fleet").click("Drain host")
    page.driver.back()
    wait_until(lambda: not page.all("dialog"), "the dialog has gone")

    page.resize(390)
    page.open("fleet")
    page.script(f"{SCROLLER}.querySelector('button').focus({{preventScroll: true}})", 5)
    page.script(f"{SCROLLER}.scrollLeft = 60; scrollTo(0, 500)", 5)
    place = f"return [scrollY, {SCROLLER}.scrollLeft, document.activeElement.title]"
    before = page.script(place, 5)
    farm.sql("UPDATE farm.devices SET model = 'Another' WHERE uuid = 'SCRIPTED-7'")
    page.wait_for_text("Another")
    assert page.script(place, 5) == before == [500, 60, "Drain gpu5 SCRIPTED-5?"]
    assert page.open("overview").script("return scrollY") == 0


def test_an_update_leaves_selected_text_selected(browser, farm):
    page = browser.sign_in(farm)
    for view, tag in ("fleet", "code"), ("card?id=SCRIPTED-5", "dd"):
        uuid = f"[...document.querySelectorAll('{tag}')].find(one => one.innerText == 'SCRIPTED-5')"
        page.open(view).script(f"getSelection().selectAllChildren({uuid})")
        farm.sql("UPDATE farm.devices SET model = %s", f"Model for {tag}")
        page.wait_for_text(f"Model for {tag}")
        selected = f"return [String(getSelection()), {uuid}.contains(getSelection().anchorNode)]"
        assert page.script(selected) == ["SCRIPTED-5", True]


def test_a_long_name_pushes_nothing_off_the_screen(browser, bare_farm, context):
    farm, name = bare_farm, "x" * 190
    ScriptedAgent(context, farm, "SCRIPTED-0", name[:60], model=name)
    farm.cli("submit", *sweep(1), f"--name={name}")
    farm.cli("drain", "SCRIPTED-0", f"--reason={name}")
    page = browser.sign_in(farm, farm.token("admin", name=name[:60]), view="fleet")
    too_wide = (
        "return [...document.querySelectorAll(arguments[0])]"
        "    .filter(one => one.scrollWidth > one.clientWidth).map(one => one.innerText)"
    )
    for width, parts in (1300, "html, .scroller"), (390, "html"):
        page.resize(width)
        for view in "overview", "fleet", "jobs", "job?id=1", "card?id=SCRIPTED-0":
            assert page.open(view).script(too_wide, parts) == [], (view, width)
