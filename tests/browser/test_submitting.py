"""The page that takes a spec."""

from contextlib import closing

import pytest

from support.lossy_proxy import LossyProxy
from support.programs import wait_until
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import HANG, gpu

SPEC = """name: from the page
experiments:
  - benchmark: latency.global
    params:
      %s: 1KiB..3KiB+1KiB
"""
SHORT_SPEC = "experiments: [{benchmark: latency.global, params: {footprint: 4KiB}}]"


@pytest.fixture
def farm(bare_farm, context):
    ScriptedAgent(context, bare_farm, "SCRIPTED-0")
    return bare_farm


def typed(page):
    return page.one("[name=spec]").get_property("value")


def reload(page):
    page.driver.refresh()
    return page.settle()


def test_a_job_is_checked_submitted_followed_cancelled_and_retried(browser, new_farm, new_rig):
    rig = new_rig(gpu(["measure", "wait second", HANG]))
    farm = new_farm(env=rig.env)
    page = browser.sign_in(farm, farm.token("submitter")).click("Jobs").click("Submit a job")
    page.type("spec", SPEC % "fotprint")
    page.click("Dry run").wait_for_text("did you mean 'footprint'")
    assert page.one("pre").text.startswith("5 │") and "400" in page.errors()[0]
    page.type("spec", SPEC % "footprint")
    page.click("Dry run").wait_for_text("It would make 1 task")
    assert page.rows("Plan")[0][:3] == ["latency.global", "3", "1"] and not farm.json("jobs")

    page.click("Submit").wait_for_text("1 of 3")
    rig.open_gate("second")
    page.wait_for_text("2 of 3")
    page.click("Cancel job").click("Cancel job", "dialog").wait_for_text("cancelled")
    assert farm.job(1)["state"] == "cancelled"
    page.click("Retry what failed").click("Retry what failed", "dialog").wait_for_text("3 of 3")
    page.click("Run again").click("Run again", "dialog").wait_for_text("Job 2 · from the page")
    farm.wait_for_job(2)
    assert [row[:2] for row in page.click("Jobs").rows("Jobs")] == [
        ["2 · from the page", "done"],
        ["1 · from the page", "done"],
    ]


def test_a_lost_reply_makes_no_second_job(browser, farm):
    with closing(LossyProxy(farm)) as proxy:
        page = browser.sign_in(proxy).open("submit")
        page.type("spec", SHORT_SPEC)
        # A browser may send a request again by itself when its connection is closed.
        for loss in "closed", "cut", "gateway":
            proxy.losses = [loss] * 20
            page.click("Submit").wait_for_text("may or may not have been submitted")
            assert not page.all("[aria-invalid=true]")
        proxy.losses = []
        reload(page).click("Submit").wait_for_text("no second one was made")
        assert "Job 1 " in page.text and farm.count("farm.jobs") == 1

        farm.cli("cancel", 1)
        proxy.losses = ["gateway"]
        page.click("Run again").click("Run again", "dialog").wait_for_text("may or may not")
        page.click("Run again", "dialog").wait_for_text("Job 2 ")
        page.open("submit").type("spec", SHORT_SPEC)
        page.click("Submit").wait_for_text("Job 3 ")
        assert "no second one" not in page.text and farm.count("farm.jobs") == 3
        page.open("submit").errors()


def test_a_typed_spec_survives_a_reload_and_a_revoked_token(browser, farm):
    page = browser.sign_in(farm, farm.token("submitter")).open("submit?from=bandwidth.dram")
    template = typed(page)
    page.type("spec", SHORT_SPEC)
    assert typed(reload(page)) == SHORT_SPEC
    assert typed(page.open("submit?spec=linked")) == "linked"
    assert typed(page.click("Jobs").click("Submit a job")) == SHORT_SPEC

    farm.cli("token", "revoke", "submitter")
    page.click("Submit").wait_for_text("You are signed out")
    assert "revoked" in page.text and not page.all("[name=spec]")
    page.type("token", farm.token("submitter", name="second")["GPUFARM_TOKEN"])
    assert typed(page.click("Sign in")) == SHORT_SPEC
    page.script("sessionStorage.clear()")  # as in the new tab that a link opens
    assert typed(page.sign_in(farm).open("submit")) == SHORT_SPEC
    assert typed(page.click("Start over")) == typed(reload(page)) == template

    page.type("spec", SHORT_SPEC)
    page.click("Submit").wait_for_text("Job 1 ")
    assert typed(page.open("submit")) != SHORT_SPEC
    assert all("401" in error for error in page.errors())


def test_a_plan_or_an_error_ends_with_the_spec_that_it_is_about(browser, farm):
    page = browser.sign_in(farm).open("submit")
    page.type("spec", SHORT_SPEC)
    page.click("Dry run").wait_for_text("It would make")
    page.one("[name=spec]").send_keys(" # edited")
    assert "It would make" not in page.text

    with closing(farm.connect()) as holder:
        holder.cursor().execute("LOCK farm.devices")
        page.click("Dry run")
        wait_until(farm.blocked, "the plan is being made")
        page.type("spec", "nonsense: 1")
    wait_until(lambda: not page.all("button:disabled"), "the plan has come")
    assert "It would make" not in page.text
    assert page.click("Dry run").one("[aria-invalid=true]")
    page.one("[name=spec]").send_keys("x")
    assert not page.all("[role=alert], [aria-invalid=true]")
    assert all("400" in error for error in page.errors())
