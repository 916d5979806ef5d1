"""What receivers are sent, and that nothing is lost on the way. All of them are on loopback."""

import base64
import hmac
import json
import threading
import time
from contextlib import ExitStack, closing

import pytest
from recorded_cards import slow_dram

from support.alerting import (
    ALERTMANAGER,
    ALERTS_ON,
    JUDGE,
    REMAP_FAILED,
    Alertmanager,
    Receiver,
    alerts,
    bring,
    card,
)
from support.farm import Farm
from support.programs import PATIENCE_S, free_ports, gpufarm, wait_until


@pytest.fixture(scope="module")
def shared_farm(new_module_farm):
    return new_module_farm("--no-agent", env=ALERTS_ON)


@pytest.fixture
def farm(shared_farm):
    yield shared_farm
    shared_farm.sql("DELETE FROM farm.receivers; DELETE FROM farm.judgements")
    shared_farm.sql("UPDATE farm.alerts SET state = 'resolved', resolved_at = '2020-01-01'")


@pytest.fixture
def new_receiver():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Receiver()))


def add(farm, name, url, kind="webhook", **options):
    return farm.cli("notify", "add", name, f"--kind={kind}", f"--url={url}", **options)


def worn(host, count=1):
    return [card(host, index, 1, readings=REMAP_FAILED) for index in range(count)]


def wait_for_outbox(farm):
    wait_until(lambda: farm.count("farm.notifications") == 0, "all is delivered")


def end_pauses(farm):
    farm.sql("UPDATE farm.receivers SET ready_at = now()")


def test_a_webhook_is_signed_and_its_secrets_are_never_shown_again(farm, new_receiver):
    hook = new_receiver()
    url = hook.url.replace("//", "//user:hush@") + "/hush?key=hush"
    added = add(farm, "hook", url)
    secret = added.stdout.strip()
    bring(farm, *worn("signed"))
    hook.wait_for(1)
    tested = farm.cli("notify", "test", "hook")
    bring(farm, card("signed"))

    opened, test, resolved = hook.wait_for(3)
    assert [one.json["type"] for one in hook.requests] == [
        "alert.opened",
        "alert.test",
        "alert.resolved",
    ]
    assert (
        opened.json["data"].keys() == test.json["data"].keys() == alerts(farm, "all=true")[0].keys()
    )
    assert (opened.json["data"]["cause"], resolved.json["data"]["state"]) == ("memory", "resolved")
    key = base64.b64decode(secret.removeprefix("whsec_"))
    for request in hook.requests:
        id, stamp = request.headers["webhook-id"], request.headers["webhook-timestamp"]
        digest = hmac.digest(key, f"{id}.{stamp}.".encode() + request.body, "sha256")
        assert request.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
        assert (request.path, request.json["id"]) == ("/hush?key=hush", id)
        assert abs(int(stamp) - time.time()) < 300

    hook.answer = lambda request: (500, {})
    failed = farm.cli("notify", "test", "hook", status=1)
    assert "HTTP status 500" in failed.stderr
    listed = json.dumps(farm.json("notify", "list"))
    for said in added.stderr, tested.stdout, failed.stderr, listed, farm.log("coordinator"):
        assert "hush" not in said and secret not in said


def test_bad_receivers_are_refused(farm, new_receiver, tmp_path):
    hook = new_receiver()
    own = f"127.0.0.1:{hook.port}"
    for url in " ", own, f"ftp://{own}", f"file://{tmp_path}", "http://", f"{hook.url}/a\r\nb: c":
        assert "should read like" in add(farm, "bad", url, status=2).stderr
    assert "4KiB" in add(farm, "bad", f"{hook.url}/{'x' * 5000}", status=2).stderr
    assert "slack" in add(farm, "bad", hook.url, kind="slak", status=2).stderr
    add(farm, "bad", hook.url, env=farm.token("submitter"), status=1)
    assert "notify list" in farm.cli("notify", "test", "bad", status=None).stderr

    (tmp_path / "url").write_text(f"\ufeff{hook.url}\r\n")
    farm.cli("notify", "add", "good", "--kind=Slack", "--url-file", tmp_path / "url")
    assert "already" in add(farm, "good", hook.url, status=2).stderr
    farm.cli("notify", "test", "good")
    farm.cli("notify", "remove", "good")
    assert farm.json("notify", "list") == [] and len(hook.requests) == 1


def test_slack_gets_text_as_text_and_at_its_own_pace(farm, new_receiver):
    slack = new_receiver()
    slack.answer = (
        lambda request: (429, {"Retry-After": "2"}) if len(slack.requests) == 1 else (200, {})
    )
    host = '<!channel>&"*x*\\'
    bring(farm, *worn(host, 8), *worn("plain", 4))
    wait_until(lambda: len(alerts(farm)) == 12, "the alerts open")
    add(farm, "ops", slack.url, "slack")
    wait_for_outbox(farm)

    refused, first, second = slack.requests
    assert refused.body == first.body and first.json["mrkdwn"] is False
    assert first.time - refused.time >= 2 and second.time - first.time >= 1
    text = first.json["text"] + second.json["text"]
    assert text.count('&lt;!channel&gt;&amp;"*x*\\ GPU') == 8 and "<" not in text
    assert text.count("Next: return the card") == 12
    with closing(farm.send("GET", "/metrics")) as connection:
        assert r'host="<!channel>&\"*x*\\"' in connection.getresponse().read().decode()


def test_a_receiver_in_trouble_holds_up_nothing_else(farm, new_receiver):
    hanging, moved, elsewhere, gone, picky = (new_receiver() for _ in range(5))
    released = threading.Event()
    hanging.answer = lambda request: (released.wait(PATIENCE_S), (200, {}))[1]
    moved.answer = lambda request: (307, {"Location": elsewhere.url})
    gone.answer = lambda request: (410, {})
    picky.answer = lambda request: (400 if request.json["data"]["index"] == 0 else 200, {})
    for name, one in dict(hanging=hanging, moved=moved, gone=gone, picky=picky).items():
        add(farm, name, one.url)
    bring(farm, *worn("trouble", 2))

    def waiting():
        return {row["name"]: row for row in farm.http("GET", "/api/v1/receivers")[1]["rows"]}

    moved.wait_for(2)
    wait_until(lambda: waiting()["picky"]["waiting"] == 1, "the other one gets through")
    rows = waiting()
    assert (len(hanging.requests), len(gone.requests), elsewhere.requests) == (1, 1, [])
    assert "redirects are not followed" in rows["moved"]["error"]
    assert (rows["gone"]["state"], rows["gone"]["waiting"]) == ("stopped", 2)

    released.set()
    for one in moved, gone, picky:
        one.answer = lambda request: (200, {})
    farm.cli("notify", "test", "gone")
    wait_for_outbox(farm)


@pytest.mark.needs(ALERTMANAGER)
def test_alertmanager_follows_an_alert_and_gets_it_back_after_a_restart(farm, tmp_path):
    with closing(Alertmanager(tmp_path / "alertmanager")) as alertmanager:
        add(farm, "pager", f"{alertmanager.url}/", "alertmanager")
        bring(farm, card("paged", ago=2, loss=slow_dram(0.98)))
        alertmanager.wait_for("severity", ["warning"])
        alertmanager.close()
        bring(farm, card("paged", ago=1, loss=slow_dram(0.8)))
        wait_until(lambda: farm.count("farm.receivers WHERE failures > 0"), "a try fails")
        alertmanager.start()
        alertmanager.wait_for("severity", ["critical"])

        alertmanager.close()
        alertmanager.start()
        farm.sql("UPDATE farm.receivers SET repeated_at = now() - interval '1 minute'")
        alertmanager.wait_for("severity", ["critical"])
        bring(farm, card("paged", ago=0.5, loss=slow_dram(0.98)))
        [fired] = alertmanager.wait_for("severity", ["warning"])
        farm.cli("ack", fired["labels"]["alert_id"], "--reason=known")
        alertmanager.wait_for("severity", [])
        farm.cli("notify", "test", "pager")
        alertmanager.wait_for("alertname", ["GpufarmTest"])


def test_a_recovered_copy_tells_nobody_until_it_is_reinstated(farm, new_receiver, tmp_path):
    farm.skip_unless_its_own("postgres")
    hook = new_receiver()
    hook.answer = lambda request: (503, {"Retry-After": "3600"})
    add(farm, "hook", hook.url)
    bring(farm, *worn("copied"))
    wait_until(lambda: farm.count("farm.receivers WHERE failures > 0"), "a try fails")
    farm.cli("backup", tmp_path / "farm.dump")

    copy = Farm(tmp_path / "copy")
    gpufarm("recover", tmp_path / "farm.dump", "--dir", copy.dir)
    try:
        copy.up("--no-agent", env=ALERTS_ON)
        [row] = copy.json("notify", "list")
        assert (row["state"], row["waiting"]) == ("stopped", 1)
        copy.cli("reinstate")
        first, again = hook.wait_for(2)
        assert first.body == again.body
    finally:
        copy.down()


def test_killing_a_coordinator_or_the_receiver_loses_nothing(new_farm, new_receiver):
    farm, hook = new_farm("--no-agent", env=ALERTS_ON), new_receiver()
    add(farm, "hook", hook.url)
    judge = wait_until(lambda: farm.column(JUDGE), "the first coordinator is the judge")

    # The coordinator dies after the receiver has a notification, and before it hears so.
    killed = threading.Event()
    hook.answer = lambda request: (killed.wait(PATIENCE_S), (200, {}))[1]
    bring(farm, *worn("outage", 6))
    hook.wait_for(1)
    ports = [free_ports(2) for _ in range(2)]
    for api, agents in ports:
        farm.start_coordinator(api, agents, env=ALERTS_ON).wait_for_log("API on")
    farm.kill("coordinator")
    killed.set()
    farm.env["GPUFARM_URL"] = f"http://127.0.0.1:{ports[0][0]}"
    assert len(hook.requests) == 1
    end_pauses(farm)
    wait_for_outbox(farm)

    hook.close()
    bring(farm, *(card("outage", index) for index in range(6)))
    wait_until(lambda: farm.count("farm.receivers WHERE failures > 0"), "a try fails")
    hook.start()
    wait_for_outbox(farm)

    assert farm.column(JUDGE) not in ([], judge)
    unheard, *others = hook.requests
    assert (unheard.headers["webhook-id"], unheard.body) == (
        others[0].headers["webhook-id"],
        others[0].body,
    )
    assert len({one.headers["webhook-id"] for one in others}) == len(others) == 12
    told = [(one.json["type"], one.json["data"]["index"]) for one in others]
    assert set(told[:6]) == {("alert.opened", index) for index in range(6)}
    assert set(told[6:]) == {("alert.resolved", index) for index in range(6)}
