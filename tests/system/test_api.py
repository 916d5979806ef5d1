import signal
from contextlib import closing

import pytest

from support.programs import catalogue, free_ports, wait_until

ROUTES = [
    *[("GET", name) for name in "benchmarks devices jobs jobs/1 jobs/1/tasks".split()],
    *[("GET", name) for name in "results compare export".split()],
    ("POST", "jobs"),
    ("POST", "import"),
]


@pytest.fixture(scope="module")
def api(new_module_farm):
    return new_module_farm()


@pytest.mark.parametrize("method, route", ROUTES)
def test_every_route_wants_a_token(api, method, route):
    token = api.env["GPUFARM_TOKEN"]
    join_token = (api.dir / "join-token").read_text().strip()
    for value in ("", "Bearer ", f"Bearer {token}x", token, f"Bearer {join_token}"):
        headers = {"Authorization": value} if value else {}
        assert api.http(method, f"/api/v1/{route}", headers=headers)[0] == 401


def test_a_revoked_token_stays_revoked(bare_farm):
    token = bare_farm.env["GPUFARM_TOKEN"]
    assert token not in str(bare_farm.sql("SELECT * FROM farm.tokens"))
    bare_farm.sql("UPDATE farm.tokens SET revoked_at = now()")
    bare_farm.replace_coordinator(f"--api-token-file={bare_farm.dir}/api-token")
    assert "revoked" in bare_farm.cli("jobs", status=1).stderr


def test_health_follows_the_database(bare_farm):
    assert bare_farm.http("GET", "/healthz", headers={}) == (200, {"ok": True})
    bare_farm.kill("postgres", signal.SIGINT)
    assert bare_farm.http("GET", "/healthz", headers={})[0] == 503
    bare_farm.up("--no-agent")
    assert {bare_farm.http("GET", "/healthz")[0] for _ in range(20)} == {200}


def test_the_catalogue_is_the_programs_own(api):
    rows = api.http("GET", "/api/v1/benchmarks")[1]["rows"]
    assert [known for known in catalogue() if known not in rows] == []


@pytest.mark.parametrize(
    "path, status, words",
    [
        ("nothing", 404, "no route"),
        ("jobs/12", 404, "no job 12"),
        ("jobs/" + "9" * 30, 404, "no job"),
        ("jobs/%ff", 404, "no route"),
        ("results?modle=x", 400, "did you mean 'model'"),
        ("results?model", 400, "needs a value"),
        ("results?model=%ff", 400, "UTF-8"),
        ("results?model=a%00b", 400, "UTF-8"),
        ("results?limit=0", 400, "1 to 10000"),
        ("results?limit=10001", 400, "1 to 10000"),
        ("results?after=-1", 400, "after"),
        ("results?job=1%20OR%201", 400, "whole number"),
        ("results?since=yesterday", 400, "not a time"),
        ("results?param=footprint=4KB", 400, "KiB"),
        ("compare?by=colour", 400, "unknown grouping"),
        ("devices?kind=tpu", 400, "unknown kind"),
    ],
)
def test_a_bad_request_is_told_why(api, path, status, words):
    got, reply = api.http("GET", f"/api/v1/{path}")
    assert got == status and words in reply["error"]


def test_a_spec_can_be_posted(api):
    spec = '{"experiments": [{"benchmark": "host.latency"}]}'
    status, plan = api.http("POST", "/api/v1/jobs?dry_run=1&param=footprint=4KiB", spec)
    assert (status, plan["id"]) == (200, None)
    assert plan["experiments"][0]["params"] == [{"footprint": 4096}]


def test_a_source_is_a_name_and_never_a_file_of_the_server(api):
    status, reply = api.http("POST", f"/api/v1/jobs?source={api.dir}/api-token")
    assert status == 400 and "unknown file, suite or benchmark" in reply["error"]


def test_a_body_over_the_limit_is_refused(api):
    headers = {"Authorization": f"Bearer {api.env['GPUFARM_TOKEN']}"}
    announced = {**headers, "Content-Length": str(2**40)}
    assert api.http("POST", "/api/v1/jobs", headers=announced)[0] == 413
    assert api.http("POST", "/api/v1/jobs", iter([b"#" * 2**19] * 3))[0] == 413
    assert api.http("GET", "/api/v1/jobs", iter([b"x"]))[0] == 413


def test_tokens_are_not_served_in_the_clear_off_loopback(api):
    coordinator = api.start_coordinator(*free_ports(2), "--api=192.0.2.1:7420")
    assert coordinator.exit_status() == 2
    assert "--behind-proxy" in coordinator.log


def test_a_slow_query_does_not_hold_up_stopping(bare_farm):
    waiting = "pg_stat_activity WHERE wait_event_type = 'Lock'"
    with closing(bare_farm.connect()) as blocker:
        blocker.cursor().execute("LOCK farm.benchmarks")
        with closing(bare_farm.send("GET", "/api/v1/benchmarks")):
            wait_until(lambda: bare_farm.count(waiting), "the query waits")
            bare_farm.kill("coordinator", signal.SIGTERM)
    assert bare_farm.pid("coordinator") is None
