"""A submission that comes twice makes one job."""

import json
import signal
from contextlib import closing
from http.client import HTTPConnection

import pytest

from support.lossy_proxy import LossyProxy
from support.programs import PATIENCE_S, free_ports, wait_until
from support.scripted_agent import ScriptedAgent

SPEC = "experiments: [{benchmark: latency.global, params: {footprint: 4KiB}}]"


@pytest.fixture
def farm(bare_farm, context):
    ScriptedAgent(context, bare_farm, "SCRIPTED-0")
    return bare_farm


@pytest.fixture
def proxy(farm):
    with closing(LossyProxy(farm)) as proxy:
        yield proxy


def submit(farm, key, *options, spec=SPEC, **how):
    return farm.cli("submit", "-", f"--idempotency-key={key}", *options, input=spec, **how)


def test_the_command_line_asks_again_for_a_lost_reply(farm, proxy):
    for number, command in enumerate([("submit", "-"), ("submit", "quick"), ("retry", 1)], 1):
        proxy.losses += ["closed", "cut", "gateway"][number - 1 :]
        done = proxy.cli(*command, input=SPEC)
        assert f"Submitted job {number} " in done.stdout and "Sending it again" in done.stderr
        assert not proxy.losses and farm.count("farm.jobs") == number


def test_it_outlasts_a_coordinator_that_dies_over_the_request(farm):
    with farm.stalled("INSERT ON farm.jobs"):
        command = farm.start("gpufarm", "submit", "quick")
        wait_until(farm.blocked, "the job is half made")
        farm.kill("coordinator")
        command.wait_for_log("Sending it again")
    farm.up("--no-agent")
    assert command.exit_status() == 0 and farm.count("farm.jobs") == 1


def test_when_it_gives_up_its_key_finds_the_job(farm, proxy):
    proxy.losses += ["closed"] * 100
    said = proxy.cli("submit", "-", input=SPEC, status=1).stderr
    assert "may have been submitted" in said
    key = said.split("idempotency key ")[1].split(":")[0]
    assert "Submitted job 1 " in submit(farm, key).stdout and farm.count("farm.jobs") == 1


def test_a_request_that_never_left_is_not_sent_again(farm):
    farm.kill("coordinator", signal.SIGTERM)
    said = farm.cli("submit", "quick", status=1).stderr
    assert "no answer" in said and "again" not in said and "may have" not in said


def test_a_key_stands_for_one_submission_of_one_token(farm, tmp_path):
    key = "build 7; '/&ü"
    submit(farm, key, "--dry-run")
    submit(farm, key, spec="experiments: 7", status=2)
    assert "already" not in submit(farm, key, "--priority=1", "--name=n").stderr
    farm.cli("cancel", 1)
    farm.cli("drain", "--device=*", "--reason=the fleet may change meanwhile")
    again = submit(farm, key, "--name=n", "--priority=1")
    assert "Submitted job 1 (n)" in again.stdout and "had it already" in again.stderr

    other_spec = dict(spec=SPEC.replace("4KiB", "8KiB"), status=2)
    assert "belongs to job 1" in submit(farm, key, "--priority=1", "--name=n", **other_spec).stderr
    assert "belongs to job 1" in submit(farm, key, "--name=n", status=2).stderr
    assert "Submitted job 2 " in submit(farm, key, env=farm.token("submitter")).stdout
    for folder in tmp_path / "first checkout", tmp_path / "second checkout":
        folder.mkdir()
        (folder / "s.yaml").write_text(SPEC)
        assert farm.json("submit", folder / "s.yaml", "--idempotency-key=ci")["id"] == 3
    assert farm.json("retry", 3)["id"] == 4

    assert "1 to 200 characters" in submit(farm, "k" * 201, status=2).stderr
    assert farm.http("POST", "/api/v1/jobs?idempotency_key=", SPEC)[0] == 400
    assert "makes none" in farm.cli("retry", 1, "--failed", "--idempotency-key=k", status=2).stderr
    assert farm.count("farm.jobs") == 4


def test_requests_at_once_to_two_coordinators_make_one_job(farm):
    api_port, agents_port = free_ports(2)
    farm.start_coordinator(api_port, agents_port).wait_for_log("API on")
    headers = {"Authorization": f"Bearer {farm.env['GPUFARM_TOKEN']}", "Idempotency-Key": "k"}
    connections = [
        HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
        for port in [farm.port("api"), api_port] * 2
    ]
    with farm.stalled("INSERT ON farm.jobs"):
        for connection in connections:
            connection.request("POST", "/api/v1/jobs", SPEC, headers)
        wait_until(lambda: farm.blocked() == 4, "all four are under way")
    replies = []
    for connection in connections:
        with closing(connection):
            replies.append(json.load(connection.getresponse()))
    assert sorted((one["id"], one["replayed"]) for one in replies) == [(1, False)] + [(1, True)] * 3
    assert farm.http("POST", "/api/v1/jobs?idempotency_key=k", SPEC)[1]["id"] == 1
    assert farm.count("farm.jobs") == farm.count("farm.tasks") == 1
