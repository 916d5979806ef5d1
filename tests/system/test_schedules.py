"""Recurring jobs. Tests bring a turn forward in the database, and do not wait for it."""

from datetime import datetime, timedelta, timezone

import pytest

from support.programs import free_ports, wait_until
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import sweep


@pytest.fixture
def farm(bare_farm):
    return bare_farm


@pytest.fixture
def agent(context, farm):
    return ScriptedAgent(context, farm, "SCRIPTED-0")


def await_turn(farm):
    wait_until(lambda: not farm.count("farm.schedules WHERE next_at <= now()"), "the turn is taken")
    return farm.json("schedule")[0]


def next_turn(farm, days=1):
    farm.sql("UPDATE farm.schedules SET next_at = next_at - %s", timedelta(days))
    return await_turn(farm)


def test_each_turn_fires_once_however_many_coordinators_look(farm, agent):
    for _ in range(3):
        farm.start_coordinator(*free_ports(2)).wait_for_log("API on")
    for number in range(20):
        farm.cli(
            "schedule", "add", *sweep(1), f"--name=s{number}", "--every=1d", "--start=2100-01-01"
        )
    # Slow enough that the other coordinators look while one is at it.
    farm.sql(
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql"
        "    AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NEW; END';"
        "CREATE TRIGGER dawdle BEFORE INSERT ON farm.jobs FOR EACH ROW EXECUTE FUNCTION dawdle();"
        "UPDATE farm.schedules SET next_at = now()"
    )
    await_turn(farm)
    assert sorted(int(job["name"][1:]) for job in farm.json("jobs")) == list(range(20))
    assert {schedule["skipped"] for schedule in farm.json("schedule")} == {0}


def test_a_turn_is_skipped_while_the_last_job_waits(farm, agent):
    spec = "name: nightly\nexperiments: [{benchmark: latency.global, params: {footprint: 1KiB}}]"
    farm.cli("schedule", "add", "-", "--every=1d", "--priority=3", input=spec)
    first = await_turn(farm)
    assert (first["last_job"], farm.job(1)["priority"]) == (1, 3)
    skipped = next_turn(farm)
    assert (skipped["last_job"], skipped["skipped"]) == (1, 1)
    assert "job 1 had not ended" in farm.cli("schedule", "list").stdout
    assert agent.work() == [1]

    after_an_outage = next_turn(farm, days=10)
    assert (after_an_outage["last_job"], after_an_outage["note"]) == (2, None)
    assert (after_an_outage["next"], farm.count("farm.jobs")) == (first["next"], 2)
    farm.cli("schedule", "remove", "nightly")
    assert farm.json("schedule") == []


def test_a_schedule_that_cannot_fire_says_why(farm, agent):
    owner = farm.token("submitter")
    farm.cli("schedule", "add", *sweep(1), "--every=1d", env=owner)
    await_turn(farm)
    agent.work()
    farm.cli("agent", "revoke", "h")
    assert "no GPU is known" in next_turn(farm)["note"]
    farm.cli("token", "revoke", "submitter")
    assert next_turn(farm)["note"] == "its owner's token is revoked"
    assert farm.count("farm.jobs") == 1


def test_a_time_of_day_is_the_next_such_time(farm, agent):
    an_hour_ago = datetime.now(timezone(timedelta(hours=2))) - timedelta(hours=1)
    farm.cli("schedule", "add", *sweep(1), "--every=1d", f"--start={an_hour_ago:%H:%M}+02:00")
    first = datetime.fromisoformat(farm.json("schedule")[0]["next"])
    late = first - an_hour_ago.replace(second=0, microsecond=0)
    assert late in (timedelta(days=1), timedelta(days=2))


def test_slips_show_when_a_schedule_is_added(farm, agent):
    def refusal(*options):
        return farm.cli("schedule", "add", *options, status=2).stderr

    assert "say how often" in refusal(*sweep(1))
    assert "not a length of time" in refusal(*sweep(1), "--every=1M")
    assert "'1h' is not a time" in refusal(*sweep(1), "--every=1d", "--start=1h")
    assert "taken for an id" in refusal(*sweep(1), "--every=1d", "--name=7")
    assert "did you mean 'quick'" in refusal("quik", "--every=1d")
    farm.cli("schedule", "add", *sweep(1), "--every=1d")
    assert "already" in refusal(*sweep(2), "--every=1d")
    assert "did you mean 'remove'" in farm.cli("schedule", "rmove", status=2).stderr
    assert "no schedule 'other'" in farm.cli("schedule", "remove", "other", status=2).stderr


@pytest.mark.parametrize("code", ["raise_exception", "check_violation"])
def test_a_schedule_that_the_database_refuses_holds_up_no_other(farm, agent, code):
    for name in "bad", "good":
        farm.cli("schedule", "add", *sweep(1), f"--name={name}", "--every=1d", "--start=2100-01-01")
    farm.trip("INSERT ON farm.jobs", "NEW.name = 'bad'", code)
    farm.sql("UPDATE farm.schedules SET next_at = now() - interval '1 min' / id")
    assert "tripped" in await_turn(farm)["note"]
    assert [job["name"] for job in farm.json("jobs")] == ["good"]
