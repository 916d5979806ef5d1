"""Which alerts open, and when they resolve. The figures are real cards', with planted faults."""

import json
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families
from recorded_cards import placed, recorded_cards, slow_dram, slow_link

from support.alerting import (
    ALERTMANAGER,
    ALERTS_ON,
    NOW,
    REMAP_FAILED,
    Alertmanager,
    alerts,
    bring,
    card,
    settle,
)
from support.histories import Cards
from support.programs import ROOT, wait_until
from support.racks import edited, without_figures
from support.replayed_host import ReplayedHost
from support.result_files import store
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import sweep

NARROW = {"loss": slow_link(0.5), "properties": {"pcie_lanes": 8}}


def causes(rows):
    return sorted((row["host"], row["index"], row["cause"]) for row in rows)


def gauge(farm, name):
    with closing(farm.send("GET", "/metrics")) as connection:
        families = text_string_to_metric_families(connection.getresponse().read().decode())
    return [one for family in families for one in family.samples if one.name == f"gpufarm_{name}"]


@pytest.mark.needs(ALERTMANAGER)
def test_a_rack_with_four_faults_has_four_alerts_until_it_is_mended(new_farm, tmp_path):
    farm = new_farm("--no-agent", env=ALERTS_ON)
    one, two = ReplayedHost(farm, "gpu1"), ReplayedHost(farm, "gpu2")

    def measure(cards):
        farm.wait_for_devices(cards)
        devices = farm.column("SELECT device FROM devices WHERE online")
        farm.cli("submit", "health", *(f"--device={device}" for device in devices), "--wait")
        settle(farm)

    with closing(Alertmanager(tmp_path / "alertmanager")) as alertmanager:
        farm.cli("notify", "add", "pager", "--kind=alertmanager", "--url", alertmanager.url)
        two.boot(card("gpu2", 0), card("gpu2", 1))
        farm.wait_for_devices(2)
        one.boot(card("gpu1", 0), card("gpu1", 1, loss=slow_dram(0.9)), card("gpu1", 2, **NARROW))
        two.boot(card("gpu2", 0, readings=REMAP_FAILED))
        measure(4)

        rows = {row["cause"]: row for row in farm.json("alerts", "--all")}
        assert causes(alerts(farm, "all=true")) == [
            ("gpu1", 1, "slow"),
            ("gpu1", 2, "pcie"),
            ("gpu2", 0, "memory"),
            ("gpu2", 1, "absent"),
        ]
        assert {row["severity"] for row in rows.values()} == {"critical"}
        for cause, summary, action in (
            ("slow", "gpu1 GPU 1: bandwidth.dram", "reset"),
            ("pcie", "gpu1 GPU 2: PCIe has 8 of its 16 lanes", "reseat"),
            ("memory", "gpu2 GPU 0: row_remap_failed", "return"),
            ("absent", "gpu2 GPU 1: absent", "restart"),
        ):
            assert rows[cause]["summary"].startswith(summary)
            assert rows[cause]["action"].startswith(action)
        for fired in alertmanager.wait_for("cause", list(rows)):
            row = rows[fired["labels"]["cause"]]
            assert fired["labels"]["device"] == row["device"]
            assert fired["annotations"]["summary"] == row["summary"]
        statuses = {
            one.labels["device"]: one.labels["status"] for one in gauge(farm, "card_status")
        }
        assert statuses == {row["device"]: row["status"] for row in farm.json("check", status=3)}
        assert sorted(one.labels["cause"] for one in gauge(farm, "alert")) == sorted(rows)

        one.boot(*(card("gpu1", index) for index in range(3)))
        two.boot(card("gpu2", 0, uuid="GPU-replacement"), card("gpu2", 1))
        measure(5)
        assert [row["state"] for row in alerts(farm, "all=true")] == ["resolved"] * 4
        alertmanager.wait_for("cause", [])


@pytest.fixture(scope="module")
def farm(new_module_farm):
    """Each test has hosts of its own in it."""
    return new_module_farm("--no-agent", env=ALERTS_ON)


def judged(farm, host, *rounds, query="all=true"):
    bring(farm, *rounds)
    settle(farm)
    return alerts(farm, f"host={host}&{query}")


def test_a_month_of_healthy_cards_opens_none(farm):
    """Also as a model that no baseline has, and across a new driver that changes nothing."""

    def night(ago):
        for one in recorded_cards():
            if not one.earlier_methods:
                recorded = one.rounds["health"][(ago * ago + ago // 3) % 6]
                driver = "580.1" if ago > 4 else "580.2"
                yield placed(recorded, f"well-{one.name}", 0, NOW - ago, driver=driver)
                model = f"Other {one.model}"
                yield placed(
                    recorded, f"well-x{one.name}", 0, NOW - ago, driver=driver, model=model
                )

    for nights in range(30, 6, -1), range(6, 4, -1), [4], [3, 2, 1]:
        assert judged(farm, "well-*", *(one for ago in nights for one in night(ago))) == []
    of_these = [one for one in gauge(farm, "card_status") if "well-" in one.labels["host"]]
    assert sorted(one.labels["status"] for one in of_these) == ["pass"] * 12 + ["unknown"] * 12


def test_what_is_long_over_opens_none_and_what_stands_stays_open(farm):
    slow = {"loss": slow_dram(0.8)}
    rows = judged(
        farm,
        "past",
        card("past", 0, 200),
        card("past", 0, 199, readings=REMAP_FAILED, **slow),
        *(card("past", 1, ago, **(slow if 3 <= ago <= 5 else {})) for ago in range(9, 0, -1)),
        card("past", 2, 3, readings=REMAP_FAILED),
        card("past", 2, 2, uuid="GPU-past-new"),
        card("past", 3, 6, **slow),
        card("past", 4, 3, **NARROW),
        card("past", 4, 2, uuid="GPU-past-spare", **NARROW),
    )
    assert causes(rows) == [("past", 3, "slow"), ("past", 4, "pcie")]
    assert "slot" in next(row["action"] for row in rows if row["device"] == "GPU-past-spare")

    # As if the first card's alert had opened back then. Now it is judged again.
    farm.sql(
        "INSERT INTO farm.faults SELECT id, cause, host, card, is_critical, size, action, evidence,"
        "    rollout, symptom, results, seen_at FROM farm.faults, farm.devices"
        "    WHERE (host, cause, uuid) = ('past', 'slow', 'GPU-past-0')"
    )
    rows = judged(farm, "past", card("past", 0, 201), query="")
    assert causes(rows) == [("past", 0, "slow"), ("past", 3, "slow"), ("past", 4, "pcie")]


def test_a_rollout_is_one_alert_until_it_is_rolled_back(farm):
    hosts = [(f"roll{host}", index) for host in range(3) for index in range(4)]
    new = {"driver": "590.1", "loss": slow_dram(0.92)}
    before = [card(*place, ago) for place in hosts for ago in (5, 4, 3)]
    [first] = judged(farm, "roll*", *before, card(*hosts[0], 2, **new))
    assert (first["cause"], first["device"]) == ("rollout", "GPU-roll0-0")

    narrow = card(*hosts[-1], 1, driver="590.1", **NARROW)
    rows = judged(farm, "roll*", *(card(*place, 1, **new) for place in hosts[:-1]), narrow)
    own, rollout = rows
    assert (own["cause"], own["device"]) == ("pcie", "GPU-roll2-3")
    assert (rollout["id"], rollout["device"], len(rollout["devices"])) == (first["id"], None, 11)
    assert rollout["summary"].startswith("11 cards on 3 hosts are worse since driver 590.1")
    assert rollout["action"] == "roll back driver 590.1"
    assert farm.json("alerts", "--device=roll1:2") == [rollout]
    assert judged(farm, "roll*", *(card(*place) for place in hosts), query="") == []


def test_a_driver_that_breaks_many_cards_is_one_alert(farm):
    def hung(index):
        records = edited(card("gsp", index, driver="591.1"), end={"xids": "119"})
        return without_figures(records, "bandwidth.dram", "failed", "it hung")

    [row] = judged(farm, "gsp", *(card("gsp", i, 1) for i in range(3)), *map(hung, range(3)))
    assert row["cause"] == "rollout" and "Xid 119" in row["summary"] and len(row["devices"]) == 3


def test_symptoms_go_with_their_cause(farm):
    hot = edited(
        card("why", 0, loss=slow_dram(0.7)),
        telemetry={"throttle_reasons": "hardware-thermal"},
        flags=["throttled"],
    )
    bad_memory = {"ecc_uncorrected": 1, "recovery_action": "reset", **REMAP_FAILED}
    both = edited(card("why", 1, readings=bad_memory, **NARROW), end={"xids": "48"})
    rows = judged(farm, "why", hot, both)
    assert sorted((row["index"], row["cause"], row["action"]) for row in rows) == [
        (0, "heat", "check the cooling"),
        (1, "memory", "return the card"),
        (1, "pcie", "reseat the card"),
    ]
    said = farm.cli("alerts", "--host=why", "--detail").stdout
    assert all(word in said for word in ("bandwidth.dram", "Xid 48", "asks for recovery"))

    farm.sql("UPDATE farm.runs SET excluded = 'a test' WHERE host = 'why'")
    settle(farm)
    assert alerts(farm, "host=why") == []


def test_a_model_without_a_baseline_is_judged_by_its_past(farm):
    def nights(index, loss_at, agos):
        return [card("new", index, ago, slow_dram(loss_at(ago)), model="X900") for ago in agos]

    drift = nights(0, lambda ago: 0.95 + ago / 600, range(30, 0, -1))
    step = nights(1, lambda ago: 1 if ago > 3 else 0.85, range(10, 0, -1))
    rows = {row["index"]: row for row in judged(farm, "new", *drift, *step)}
    assert rows.keys() == {0, 1} and "drifted" in rows[0]["summary"]
    assert rows[1]["severity"] == "critical"

    # A loss does not become the card's normal, however often that is measured.
    for first in 100, 50:
        again = nights(1, lambda ago: 0.85, [(first - run) / 110 for run in range(50)])
        assert len(judged(farm, "new", *again, query="")) == 2
    mended = nights(1, lambda ago: 1, [0.001])
    assert causes(judged(farm, "new", *mended, query="")) == [("new", 0, "slow")]

    farm.cli("baseline", "create", "as-it-is", "--device=GPU-new-0", "--since=3d", "--use")
    settle(farm)
    assert alerts(farm, "host=new") == []


def test_a_rollout_is_one_alert_also_where_changes_is_blind(farm, tmp_path):
    """Limits by hand say nothing of scatter, so two results are too few for `changes`."""
    line = {"benchmark": "made.up", "metric": "rate", "fail": 90}
    models = [{"model": "Scripted A", "figures": [line]}]
    floors = {"format": "gpufarm-baseline", "version": 1, "name": "floors", "models": models}
    (tmp_path / "floors.json").write_text(json.dumps(floors))
    farm.cli("baseline", "import", tmp_path / "floors.json", "--use")
    for day, driver, value in (int(NOW) - 1, "1", 100), (int(NOW), "2", 80):
        cards = Cards()
        for number in range(3):
            cards.run(f"blind-{number}", day, host="blind", driver=driver).figure("made.up", value)
        store(farm, *cards.lines)
        settle(farm)
    [row] = alerts(farm, "host=blind&all=true")
    assert (row["action"], len(row["devices"])) == ("roll back driver 2", 3)


def test_only_a_test_of_the_hardware_blames_the_card(farm):
    benchmarks = "nvbench.mine", "script.mine", "nvbandwidth.device_local_copy"
    cards = Cards()
    for day in range(12):
        for name in benchmarks:
            cards.run(name, int(NOW) - 11 + day, host="own").figure(name, 100 if day < 8 else 70)
    store(farm, *cards.lines)
    settle(farm)
    assert [row["device"] for row in alerts(farm, "host=own")] == [f"SCRIPTED-{benchmarks[-1]}"]


def test_a_card_that_only_a_hook_reports_can_be_forgotten(farm):
    bad = [card("sold", i, 1, readings={**REMAP_FAILED, "serial": f"4711{i}"}) for i in range(2)]
    judged(farm, "sold", *bad)
    assert farm.cli("forget", "47110").stdout == "Forgot 1 device.\n"
    wait_until(lambda: causes(alerts(farm, "host=sold")) == [("sold", 1, "memory")], "it resolves")
    assert len(judged(farm, "sold", card("sold", readings=REMAP_FAILED), query="")) == 2


def test_other_jobs_on_the_host_link_open_none(farm):
    def after_a_job(ago, **fault):
        return [
            {"run": {**one["run"], "tags": {"shared_host": "true"}}} if "run" in one else one
            for one in card("shared", ago=ago, **fault)
        ]

    quiet = [after_a_job(ago) for ago in range(16, 6, -1)]
    crowded = [after_a_job(ago, loss=slow_link(0.5)) for ago in range(6, 1, -1)]
    assert judged(farm, "shared", *quiet, *crowded) == []
    assert causes(judged(farm, "shared", after_a_job(1, **NARROW))) == [("shared", 0, "pcie")]


def test_hosts_that_fall_silent_together_are_one_alert(context, new_farm):
    farm = new_farm("--no-agent")
    for name in "abcdef":
        ScriptedAgent(context, farm, f"GPU-{name}", name)
    for ago, hosts in ("1 year", "a"), ("1 hour", "b"), ("10 min", "cdef"):
        farm.sql(
            "UPDATE farm.agents SET online_until = now() - %s::interval WHERE strpos(%s, host) > 0",
            ago,
            hosts,
        )
    farm.replace_coordinator("--lease=1", "--alerts=true")
    rows = {row["cause"]: row for row in wait_until(lambda: alerts(farm), "alerts open")}
    assert (len(alerts(farm)), rows["offline"]["host"]) == (2, "b")
    assert rows["outage"]["summary"].startswith("4 hosts have fallen silent together")
    assert [line[:2] for line in rows["outage"]["evidence"]] == ["c:", "d:", "e:", "f:"]

    for back, left in ("cde", ["GPU-f"]), ("f", None):
        farm.sql(
            "UPDATE farm.agents SET online_until = 'infinity' WHERE strpos(%s, host) > 0", back
        )
        wait_until(
            lambda: [row["devices"] for row in alerts(farm, "host=f")] == [left] * bool(left), left
        )
    assert len(alerts(farm, "all=true")) == 2

    # Its key is revoked, and a hook takes over.
    farm.sql("UPDATE farm.agents SET revoked_at = now() - interval '1 hour' WHERE host = 'b'")
    rows = judged(farm, "b", card("b", uuid="GPU-b", readings=REMAP_FAILED), query="")
    assert causes(rows) == [("b", 0, "memory")]


def test_a_host_that_loses_its_cards_and_a_card_in_quarantine(context, farm):
    agent = ScriptedAgent(context, farm, "GPU-lost-0", "lost")

    def offer(count, **more):
        devices = [{**agent.device, "uuid": f"GPU-lost-{number}"} for number in range(count)]
        inventory = {"devices": devices}
        agent.ask(hello=dict(host="lost", gpufarm_version="0", inventory=inventory, **more))

    def wait_for(*summaries):
        wait_until(
            lambda: tuple(row["summary"] for row in alerts(farm, "host=lost")) == summaries,
            summaries,
        )

    offer(2)
    offer(1, in_allocation=True)
    settle(farm)
    assert alerts(farm, "host=lost&all=true") == []
    offer(0)
    wait_for("lost: all its 2 cards are absent")
    offer(2)
    for held in [1], [0, 1], [1], []:
        holds = [dict(device=f"GPU-lost-{n}", cause="QUARANTINED", reason="no probe") for n in held]
        agent.ask(poll={"holds": holds})
        one = "lost GPU-lost-{}: quarantined: no probe".format
        wait_for(*[[], [one(1)], [f"lost: 2 cards fail; the first is {one(0)}"]][len(held)])
    assert [row["cause"] for row in alerts(farm, "host=lost&all=true")[:2]] == ["host", "failure"]
    agent.ask(goodbye={})


def test_a_card_that_cannot_be_judged_holds_up_no_other(farm):
    farm.trip("INSERT ON farm.faults", "NEW.card = 'odd GPU 1'")
    rows = judged(farm, "odd", *(card("odd", index, readings=REMAP_FAILED) for index in range(3)))
    assert sorted(row["index"] for row in rows) == [0, 2]
    assert "cannot judge GPU-odd-1" in farm.log("coordinator")


def test_slow_commits_are_no_lull_in_which_to_judge(context, bare_farm):
    farm = bare_farm
    ScriptedAgent(context, farm, "GPU-done", "done")
    busy = ScriptedAgent(context, farm, "GPU-busy", "busy")
    farm.cli("submit", *sweep(1), "--host=busy")
    assignment = busy.claim()
    query = (ROOT / "sql/alerts/queries/list_unjudged.sql").read_text()

    def due(last_result_ago, is_rested=False):
        # One transaction, in which the clock stands still.
        rows = farm.sql(
            "DELETE FROM farm.unjudged; INSERT INTO farm.unjudged (device_id, at)"
            "    SELECT id, now() - %s::interval FROM farm.devices WHERE uuid = 'GPU-done';"
            f"PREPARE due AS {query} EXECUTE due(64, %s)",
            last_result_ago,
            is_rested,
        )
        return [row["device"] for row in rows]

    assert due("5 s") == []
    assert due("5 s", is_rested=True) == due("11 s") == ["GPU-done"]
    busy.report(assignment, end="FINISHED")
    assert due("5 s") == ["GPU-done"]
    assert due("0.1 s") == []


def test_an_ack_holds_until_its_time_or_something_worse(farm):
    [row] = judged(farm, "ack", card("ack", ago=2, loss=slow_dram(0.98)))
    assert row["severity"] == "warning"
    for wrong in [], ["--reason=x", "--until=2020-01-01"], ["--reason=x", "--until=soon"]:
        farm.cli("ack", row["id"], *wrong, status=2)
    farm.cli("ack", row["id"], "--reason=looking", "--until=3d")
    [row] = judged(farm, "ack", card("ack", ago=1.5, loss=slow_dram(0.982)))
    assert (row["state"], row["ack_reason"]) == ("acked", "looking")
    assert "looking, until" in farm.cli("alerts", "--host=ack").stdout

    farm.sql("UPDATE farm.alerts SET ack_until = now() WHERE id = %s", row["id"])
    wait_until(lambda: alerts(farm, "host=ack")[0]["state"] == "open", "it opens again")
    farm.cli("ack", row["id"], "--reason=for good")
    [worse] = judged(farm, "ack", card("ack", ago=1, loss=slow_dram(0.8)))
    assert (worse["id"], worse["state"], worse["severity"]) == (row["id"], "open", "critical")
    judged(farm, "ack", card("ack"))
    assert "resolved already" in farm.cli("ack", row["id"], "--reason=x", status=2).stderr


def test_silent_agents_and_stopped_schedules(context, new_farm):
    farm = new_farm("--no-agent")
    farm.replace_coordinator("--lease=1", "--alerts=true")
    silent, polite, drained = (ScriptedAgent(context, farm, f"GPU-{n}", n) for n in "abc")
    polite.ask(goodbye={})
    farm.cli("drain", "c", "--reason=repair")
    farm.cli("schedule", "add", *sweep(1), "--name=nightly", "--every=1s", "--host=a")

    wait_until(lambda: len(alerts(farm)) >= 2, "two alerts open")
    schedule, offline = sorted(alerts(farm), key=lambda row: row["cause"], reverse=True)
    assert (offline["cause"], offline["host"], offline["devices"]) == ("offline", "a", ["GPU-a"])
    assert schedule["summary"].startswith("the schedule nightly: it has stopped measuring")

    def works_until_all_is_well():
        silent.work()
        return not alerts(farm)

    wait_until(works_until_all_is_well, "both resolve")
    farm.cli("schedule", "remove", "nightly")
    farm.sql("UPDATE farm.agents SET online_until = now() - interval '1h' WHERE host = 'a'")
    wait_until(lambda: alerts(farm, "host=a"), "it has fallen silent again")
    farm.cli("forget", "a")
    wait_until(lambda: not alerts(farm), "that resolves")
