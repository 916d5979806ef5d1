"""/healthz and /metrics."""

from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

from support.programs import wait_until
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import MODEL, sweep


def scrape(farm):
    with closing(farm.send("GET", "/metrics")) as connection:
        reply = connection.getresponse()
        assert reply.headers["Content-Type"].startswith("text/plain")
        families = list(text_string_to_metric_families(reply.read().decode()))
    assert all(family.documentation and family.type != "unknown" for family in families)
    samples = [sample for family in families for sample in family.samples]
    return {
        " ".join([one.name.removeprefix("gpufarm_"), *one.labels.values()]): one.value
        for one in samples
    }


def test_metrics_follow_the_farm(context, bare_farm):
    farm = bare_farm
    before = scrape(farm)
    working, drained, gone = (ScriptedAgent(context, farm, name, name) for name in "abc")
    farm.cli("drain", "b", "--reason=test")
    gone.ask(goodbye={})
    farm.cli("submit", *sweep(2), "--spread=each")
    working.report(working.claim())
    drained.send(b"rubbish")
    assert farm.http("GET", "/metrics", headers={})[0] == 401

    after = scrape(farm)
    of_cards = {f"card_status {name} {MODEL} {name} unknown" for name in "abc"}
    assert before.keys() | of_cards <= after.keys()
    expected = {
        "agents online": 2,
        "agents offline": 1,
        "devices gpu busy": 1,
        "devices gpu drained": 1,
        "devices gpu offline": 1,
        "devices gpu idle": 0,
        "tasks queued": 2,
        "tasks running": 1,
        "results_total": 2,
        "agent_requests_total rejected": 1,
        "http_requests_total denied": 1,
        "handshakes_total admitted": 6,
    }
    assert {name: after[name] for name in expected} == expected


def test_health_is_told_while_slow_queries_fill_the_api(bare_farm):
    waiting = "pg_stat_activity WHERE wait_event_type = 'Lock'"
    with closing(bare_farm.connect()) as blocker:
        blocker.cursor().execute("LOCK farm.benchmarks")
        people = [bare_farm.send("GET", "/api/v1/benchmarks") for _ in range(12)]
        wait_until(lambda: bare_farm.count(waiting) >= 8, "all the API's connections wait")
        assert bare_farm.http("GET", "/healthz", headers={}) == (200, {"ok": True})
    for person in people:
        person.close()
    bare_farm.kill("postgres")
    assert bare_farm.http("GET", "/healthz", headers={})[0] == 503
