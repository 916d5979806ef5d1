"""docs/openapi.yaml against the table of routes and a live farm, and the examples of http.md."""

import hashlib
import json
import re
import signal
from contextlib import closing
from urllib.parse import urlencode

import jsonschema
import pytest
import yaml

from support.alerting import ALERTS_ON, REMAP_FAILED, Receiver, alerts, bring, card
from support.examples import RECORDED
from support.histories import Cards
from support.programs import BIN, BUILD, ROOT, run, wait_until
from support.result_files import file_of, store
from support.scripted_rig import ScriptedRig, gpu, sweep
from support.user_kernels import with_code

DESCRIPTION = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
ROLES = ["viewer", "submitter", "admin"]


def inlined(node):
    """The node, with what each $ref points to in its place."""
    if isinstance(node, list):
        return [inlined(item) for item in node]
    if not isinstance(node, dict):
        return node
    own = {key: inlined(value) for key, value in node.items() if key != "$ref"}
    if "$ref" not in node:
        return own
    _, _, section, name = node["$ref"].split("/")
    return {**inlined(DESCRIPTION["components"][section][name]), **own}


def closed(schema):
    """The description lets replies gain members. This schema refuses any that it does not name."""
    schema = dict(schema)
    if "properties" in schema:
        members = {name: closed(member) for name, member in schema["properties"].items()}
        required = schema.get("required", [])
        for name in members.keys() - set(required):
            assert (
                members[name].get("description", "").startswith("Only")
            ), f"when is {name} absent?"
        for base in map(closed, schema.pop("allOf", [])):
            members, required = {**base["properties"], **members}, base["required"] + required
        schema.update(properties=members, required=required, additionalProperties=False)
    if "items" in schema:
        schema["items"] = closed(schema["items"])
    if "oneOf" in schema:
        schema["oneOf"] = [closed(choice) for choice in schema["oneOf"]]
    return schema


def described_operations():
    for path, item in inlined(DESCRIPTION["paths"]).items():
        for method, operation in item.items():
            parameters = {one["name"]: one for one in operation.get("parameters", [])}
            security = operation.get("security", DESCRIPTION["security"])
            yield f"{method.upper()} {path}", {
                **operation,
                "arguments": {
                    name: one for name, one in parameters.items() if one["in"] == "query"
                },
                "role": security[0]["token"][0] if security else None,
            }


OPERATIONS = dict(described_operations())


def routes_in_the_table():
    for route in json.loads(run(BUILD / "coordinator/list-routes").stdout)["routes"]:
        yield f"{route['method']} {route['path']}", {
            "arguments": sorted(option["name"] for option in route["options"]),
            "role": route["role"],
            "has_body": route["has_body"],
            "refuses_sessions": route["refuses_sessions"],
        }


def test_the_description_has_the_routes_of_the_table():
    assert dict(routes_in_the_table()) == {
        name: {
            "arguments": sorted(operation["arguments"]),
            "role": operation["role"],
            "has_body": "requestBody" in operation,
            "refuses_sessions": operation.get("x-refuses-sessions", False),
        }
        for name, operation in OPERATIONS.items()
    }


def query_text(value):
    return json.dumps(value) if isinstance(value, bool) else value


class Client:
    """Holds its own arguments and every reply to the description."""

    def __init__(self, farm):
        self.farm = farm
        self.tokens = {role: farm.token(role)["GPUFARM_TOKEN"] for role in ROLES}
        self.answered = set()

    def send(self, name, token, /, body=None, id=1, **arguments):
        operation = OPERATIONS[name]
        for key, value in arguments.items():
            jsonschema.validate(value, operation["arguments"][key]["schema"])
        method, path = name.format(id=id).split()
        query = urlencode({key: query_text(value) for key, value in arguments.items()}, doseq=True)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with closing(self.farm.send(method, f"{path}?{query}", body, headers)) as connection:
            reply = connection.getresponse()
            media_type, content = reply.headers.get_content_type(), reply.read().decode()
        if media_type == "application/json":
            content = json.loads(content)
        response = operation["responses"].get(str(reply.status))
        if not response:
            response = operation["responses"]["default"]
            assert f"| {reply.status} |" in response["description"]
        schema = closed(response["content"][media_type]["schema"])
        jsonschema.Draft202012Validator(schema).validate(content)
        return reply.status, content

    def __call__(self, name, /, token=None, **arguments):
        """A call that succeeds with the least role that the description allows."""
        token = token or self.tokens.get(OPERATIONS[name]["role"])
        status, content = self.send(name, token, **arguments)
        assert status == 200, content
        self.answered.add(name)
        for required in (
            n for n, one in OPERATIONS[name]["arguments"].items() if "required" in one
        ):
            others = {key: value for key, value in arguments.items() if key != required}
            assert self.send(name, token, **others)[0] == 400, required
        return content

    def rows(self, name, /, **arguments):
        rows = self(name, **arguments)["rows"]
        assert rows, "no row was held to the schema"
        return rows


@pytest.fixture(scope="module")
def api(new_module_farm, tmp_path_factory):
    """Job 1 has a point of each outcome. Of six cards, one slows down with a new driver."""
    rig = ScriptedRig(tmp_path_factory.mktemp("api") / "rig", gpu(["unsupported", "failed"]))
    farm = new_module_farm("--host", "bench", env={**rig.env, **ALERTS_ON})
    farm.cli("submit", *sweep(3), "--wait", status=1)
    for example in RECORDED:
        farm.cli("import", example, "--recorded")
    cards = Cards()
    for day in range(1, 13):
        for number in range(6):
            cards.run(f"past-{number}", day, driver="550.1" if day < 7 else "580.2")
            cards.figure("made.up", 80 if number == 0 and day >= 7 else 100)
    store(farm, *cards.lines)
    return Client(farm)


def walk_access(api):
    api("GET /healthz")
    api("GET /metrics")
    session = api("POST /api/v1/sessions")["token"]
    assert api("GET /api/v1/me", token=session)["role"] == "viewer"
    assert api("POST /api/v1/sessions/end", token=session)["ended"]
    made = api("POST /api/v1/tokens", name="rack", role="join", expires="1d")
    api.rows("GET /api/v1/tokens")
    api("POST /api/v1/tokens/{id}/revoke", id=made["id"], with_agents=True)
    api("POST /api/v1/reinstate")


def walk_queue(api):
    api.rows("GET /api/v1/benchmarks")
    assert len(api("GET /api/v1/jobs/{id}/tasks", id=1)["unmeasured"]) == 2
    api("POST /api/v1/devices/drain", host=["bench"], reason="so that jobs wait")
    assert api("POST /api/v1/jobs", source="quick", dry_run=True)["skipped"]
    spec = "experiments: [{benchmark: latency.global, params: {footprint: 4KiB}}]"
    job = api("POST /api/v1/jobs", body=spec, kind=["gpu"], expect=1, deadline="1h")["id"]
    assert api("GET /api/v1/jobs/{id}", id=job)["obstacles"]
    assert api("GET /api/v1/jobs/{id}/tasks", id=job)["tasks"][0]["waiting"]
    assert api("GET /api/v1/jobs/{id}/spec", id=job)["text"] == spec
    assert api("GET /api/v1/jobs", limit=1)["next"] == job
    api("POST /api/v1/jobs/{id}/cancel", id=job)
    assert api("POST /api/v1/jobs/{id}/retry", id=job, failed=True)["tasks"] == 1
    for replayed in False, True:
        again = api("POST /api/v1/jobs/{id}/retry", id=job, idempotency_key="once")
        assert (again["id"], again["replayed"]) == (job + 1, replayed)
    file = dict(token=api.tokens["admin"], sha256=hashlib.sha256(b"text").hexdigest())
    assert not api("POST /api/v1/files/keep", **file)["stored"]
    assert api("POST /api/v1/files", body="text", **file)["stored"]
    schedule = api("POST /api/v1/schedules", source="quick", every="1d", name="nightly")
    api.rows("GET /api/v1/schedules")
    api("POST /api/v1/schedules/{id}/remove", id=schedule["id"])


def walk_record(api):
    api("GET /api/v1/facets")
    api.rows("GET /api/v1/series", by="device")
    assert api("GET /api/v1/results", model=["none"])["no_match"]
    api.rows("GET /api/v1/results/settled", limit=5)
    for model in "Scripted test*", "Scripted A", "*H100*":
        [figure] = api.rows("GET /api/v1/results", model=[model], limit=1)
        api("GET /api/v1/results/{id}", id=figure["id"])
    store(api.farm, *with_code(Cards().run("compiled", model="Scripted C").figure("made.up", 1)))
    [figure] = api.rows("GET /api/v1/results", model=["Scripted C"])
    api("GET /api/v1/results/{id}/code", id=figure["id"])
    api.rows("GET /api/v1/history", device=["*past-0"])
    api.rows("POST /api/v1/runs/exclude", job=[1], reason="a test")
    assert api("GET /api/v1/report")["left_out"]
    api.rows("GET /api/v1/runs")
    api.rows("POST /api/v1/runs/restore", job=[1])
    assert api("POST /api/v1/runs/label", host=["bench"], set=["rack=7"])["changed"]
    assert api("POST /api/v1/prune", until="2199-01-01", dry_run=True)["samples"]
    api("GET /api/v1/export", job=[1])
    api("GET /api/v1/export", job=[1], format="csv")
    one_figure = file_of(*Cards().run("new", model="Scripted B").figure("made.up", 1).lines)
    assert api("POST /api/v1/import", body=one_figure)["added"] == 1
    with api.farm.stalled("INSERT ON farm.contents"):
        another = file_of(*Cards().run("newer", model="Scripted B").figure("made.up", 1).lines)
        with closing(api.farm.send("POST", "/api/v1/import", another)):
            wait_until(api.farm.blocked, "the import is under way")
            api.rows("GET /api/v1/imports")
        wait_until(lambda: not api.farm.blocked(), "it has ended")
    assert api("POST /api/v1/prune", until="2199-01-01", whole_months=True, dry_run=True)["runs"]


def walk_baselines(api):
    file = api("POST /api/v1/baselines", name="own", model=["Scripted A"])["file"]
    assert api("GET /api/v1/baselines/export", name="own")["file"] == file
    assert api("POST /api/v1/baselines/import", body=file, name="copy", use=True)["in_use"]
    api("POST /api/v1/baselines/use", name="own")
    api("POST /api/v1/baselines/remove", name="copy")
    api.rows("GET /api/v1/baselines")
    [judged, *_] = api.rows("GET /api/v1/check", detail=True)
    assert judged["figures"] and api("GET /api/v1/device", device=judged["device"])["stays"]
    assert api.rows("POST /api/v1/check", body=file)[0]["status"] == "fail"


def walk_verdicts(api):
    api.rows("GET /api/v1/compare", benchmark=["bandwidth.dram", "made.up"])
    api.rows("GET /api/v1/compare", by="param:operation", benchmark=["bandwidth.dram"])
    drivers = api("GET /api/v1/compare", by="driver", benchmark=["made.*"], fail_on_regression="3%")
    assert drivers["gate"] and any(row["regressed_devices"] for row in drivers["rows"])
    outliers = api("GET /api/v1/outliers", fail_on_any=True)
    assert outliers["rows"] and outliers["too_few_peers"]
    api.rows("GET /api/v1/changes", each=True)
    tuning = api("GET /api/v1/tune", benchmark=["*"])
    assert tuning["rows"] and tuning["single_choices"]
    for verdict in "compare", "outliers", "changes", "report":
        assert api(f"GET /api/v1/{verdict}", model=["none"])["no_match"]


def walk_alerts(api):
    bring(api.farm, card("worn", readings=REMAP_FAILED))
    wait_until(lambda: alerts(api.farm, "host=worn"), "it has an alert")
    [alert] = api.rows("GET /api/v1/alerts", host=["worn"], all=True)
    api("POST /api/v1/alerts/{id}/ack", id=alert["id"], reason="sent back", until="3d")
    with closing(Receiver()) as hook:
        added = api("POST /api/v1/receivers", body=hook.url, name="hook", kind="webhook")
        api.rows("GET /api/v1/receivers")
        assert api("POST /api/v1/receivers/{id}/test", id=added["id"])["error"] is None
        api("POST /api/v1/receivers/{id}/remove", id=added["id"])


def walk_fleet(api):
    api.rows("GET /api/v1/devices")
    api("POST /api/v1/devices/resume", host=["bench"])
    api.farm.kill("agent", signal.SIGTERM)
    api.farm.wait_for_device("offline")
    api("POST /api/v1/devices/forget", host=["bench"])
    [agent] = api.rows("GET /api/v1/agents")
    api("POST /api/v1/agents/{id}/revoke", id=agent["id"])


def test_compare_takes_every_described_dimension(api):
    dimensions = DESCRIPTION["components"]["schemas"]["Dimension"]["enum"]
    assert {"model", "driver"} < set(dimensions) and "file" not in dimensions
    for by in dimensions:
        assert api("GET /api/v1/compare", by=by, benchmark=["made.*"])["by"] == by


def test_every_operation_replies_as_described(api):
    for walk in walk_access, walk_queue, walk_record, walk_verdicts, walk_baselines, walk_fleet:
        walk(api)
    walk_alerts(api)
    assert api.answered == set(OPERATIONS)


@pytest.mark.parametrize("name", [name for name in OPERATIONS if OPERATIONS[name]["role"]])
def test_an_operation_refuses_whom_it_should(api, name):
    operation = OPERATIONS[name]
    assert api.send(name, None)[0] == 401
    for role in ROLES[: ROLES.index(operation["role"])]:
        assert api.send(name, api.tokens[role])[0] == 403
    if operation.get("x-refuses-sessions"):
        session = api.farm.http("POST", "/api/v1/sessions")[1]["token"]
        assert api.send(name, session)[0] == 403
    if "{id}" in name:
        assert api.send(name, api.tokens["admin"], id=10**12)[0] == 404


def test_the_examples_in_the_docs_run(farm, tmp_path):
    page = (ROOT / "docs/http.md").read_text()
    examples = re.findall(r"```sh\n(.*?)```", page, re.S)
    script = "\n".join(examples).replace("gpufarm env", f"{BIN}/gpufarm env --dir {farm.dir}")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    replies = run("sh", "-ec", script, cwd=tmp_path).stdout.splitlines()
    me, imported, plan, job, compared = map(json.loads, replies)
    assert (me["role"], plan["id"], job["id"]) == ("admin", None, 1)
    assert imported["added"] > 1000 and compared["gate"]["judged"] > 0
    assert "NVIDIA H100" in (tmp_path / "h100.csv").read_text()
