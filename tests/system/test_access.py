"""Who is let in, to do what, and how fast."""

import hashlib
import re
import stat
from contextlib import closing
from pathlib import Path

import pytest
import zmq

from support.programs import BIN, free_ports, run, wait_until
from support.scripted_agent import DENIED, OK, RETRY, Connection, ScriptedAgent, read_join_token
from support.scripted_rig import sweep


@pytest.fixture
def farm(bare_farm):
    return bare_farm


@pytest.fixture
def agent(context, farm):
    return ScriptedAgent(context, farm, "SCRIPTED-0")


def bearer(env):
    return {"Authorization": f"Bearer {env['GPUFARM_TOKEN']}"}


def test_a_submitter_changes_only_what_is_its_own(farm, agent):
    ann, bob = farm.token("submitter", name="ann"), farm.token("submitter", name="bob")
    assert farm.json("submit", *sweep(1), env=ann)["owner"] == "ann"
    farm.cli("schedule", "add", *sweep(1), "--name=s", "--every=1d", "--start=2100-01-01", env=ann)
    for command in ("cancel", 1), ("retry", 1, "--failed"), ("schedule", "remove", "s"):
        assert "only its owner" in farm.cli(*command, env=bob, status=1).stderr
        farm.cli(*command, env=ann)
    farm.cli("cancel", 1)
    assert farm.job(1)["tasks"][0]["error"] == "cancelled by admin"
    for command in ("drain", "h", "--reason=r"), ("token", "list"), ("agent", "revoke", "h"):
        assert "takes the role admin" in farm.cli(*command, env=ann, status=1).stderr


def test_tokens_are_listed_expire_and_are_revoked(farm):
    lasting, brief = farm.token("viewer", name="a"), farm.token("viewer", "--expires=1h", name="b")
    with closing(farm.send("GET", "/api/v1/jobs", headers=bearer(lasting))) as connection:
        assert connection.getresponse().read()
        farm.cli("token", "revoke", "a")
        connection.request("GET", "/api/v1/jobs", headers=bearer(lasting))
        assert connection.getresponse().status == 401
    farm.cli("jobs", env=brief)
    farm.sql("UPDATE farm.tokens SET expires_at = expires_at - interval '1h'")
    assert "the token is expired" in farm.cli("jobs", env=brief, status=1).stderr
    assert [(token["name"], token["role"], token["state"]) for token in farm.json("token")] == [
        ("admin", "admin", "valid"),
        ("join", "join", "valid"),
        ("a", "viewer", "revoked"),
        ("b", "viewer", "expired"),
    ]


def test_the_farm_cannot_be_locked_for_good(farm):
    assert "last admin" in farm.cli("token", "revoke", "admin", status=2).stderr
    heir = farm.token("admin")
    assert "ids 1, 3" in farm.cli("token", "revoke", "admin", status=2).stderr
    farm.cli("token", "revoke", 1, env=heir)
    assert "last admin" in farm.cli("token", "revoke", "admin", env=heir, status=2).stderr


def test_a_join_token_expires_and_its_agents_stay(context, farm):
    farm.cli("token", "create", "rack", "--role=join", "-o", farm.dir / "rack")
    assert farm.json("token")[-1]["expires"]
    farm.start_agent("early", token="rack")
    farm.wait_for_devices(1)
    open_connection = Connection(context, farm, read_join_token(farm, "rack")[1])
    farm.sql("UPDATE farm.tokens SET expires_at = now() WHERE name = 'rack'")
    refusal = open_connection.ask(enrol={"public_key": zmq.curve_keypair()[0]})
    assert (refusal.status, refusal.reason) == (DENIED, "join token 3 is expired")
    late = farm.start_agent("late", token="rack")
    assert late.exit_status() == 1 and "has expired or was revoked" in late.log
    farm.cli("submit", "host.latency", "--param=footprint=4KiB", "--wait")


@pytest.mark.parametrize(
    "how", [("agent", "revoke", "gone"), ("token", "revoke", "join", "--with-agents")]
)
def test_a_revoked_agent_says_so_and_exits(farm, how):
    agent = farm.start_agent("gone")
    farm.wait_for_devices(1)
    farm.cli(*how)
    assert agent.exit_status() == 1 and "agent 1 is revoked" in agent.log
    again = farm.start_agent("gone")
    assert again.exit_status() == 1 and "this agent's key: it was revoked" in again.log
    assert farm.json("devices") == [] and farm.json("agent")[0]["state"] == "revoked"


def test_no_agent_slips_in_while_its_token_is_revoked_with_its_agents(context, farm):
    joiner = Connection(context, farm, read_join_token(farm)[1])
    with farm.stalled("INSERT ON farm.agents"):
        joiner.socket.send(joiner.pack(enrol={"public_key": zmq.curve_keypair()[0]}))
        wait_until(farm.blocked, "the agent is enrolling")
        admin = farm.start("gpufarm", "token", "revoke", "join", "--with-agents")
        wait_until(lambda: farm.blocked() == 2 or admin.poll() is not None, "the admin is at it")
    assert joiner.answer().status == OK and admin.exit_status() == 0
    assert [agent["state"] for agent in farm.json("agent")] == ["revoked"]


def test_an_agent_that_the_farm_does_not_know_says_so(farm):
    farm.sql("DELETE FROM farm.tokens WHERE role = 'join'")
    agent = farm.start_agent("stranger")
    assert agent.exit_status() == 1 and "no such token" in agent.log
    assert "refused a connection from 127.0.0.1: the key is unknown" in farm.log("coordinator")


def test_a_route_is_no_identity(context, farm, agent):
    farm.cli("submit", *sweep(1))
    assignment = agent.claim()
    other = ScriptedAgent(context, farm, "SCRIPTED-1")
    route = agent.socket.routing_id
    agent.socket.close()

    def ask_under_its_route():
        impostor = Connection(context, farm, other.secret, route)
        impostor.socket.send(impostor.pack(report=agent.compose(assignment)))
        return impostor.socket.poll(500) and impostor.receive()

    assert "was not given to this agent" in wait_until(ask_under_its_route, "it answers").reason


def test_secrets_stay_in_private_files(new_farm):
    farm = new_farm()
    farm.cli("token", "create", "ci", "-o", farm.dir / "ci-token")
    assert (
        "exists" in farm.cli("token", "create", "ci", "-o", farm.dir / "ci-token", status=2).stderr
    )
    from_file = {"GPUFARM_TOKEN": "", "GPUFARM_TOKEN_FILE": str(farm.dir / "ci-token")}
    farm.cli("jobs", env=from_file)
    files = [farm.dir / name for name in ("api-token", "join-token", "ci-token", "agent/identity")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}

    secrets = [re.findall(r"(?:^gf\w+\.|secret_key=)(.*)", path.read_text())[0] for path in files]
    secrets += re.findall(r":([^:@]+)@", farm.env["GPUFARM_DATABASE_URL"])
    secrets.append(read_join_token(farm)[1].decode())
    services = "agent", "coordinator", "postgres"
    seen = [
        Path(f"/proc/{farm.pid(name)}/cmdline").read_text() + farm.log(name) for name in services
    ]
    seen += [str(farm.sql(f"SELECT * FROM farm.{table}")) for table in ("tokens", "agents")]
    assert len(secrets) == 6 and not any(secret in text for secret in secrets for text in seen)

    (farm.dir / "ci-token").chmod(0o644)
    assert "other users can read" in farm.cli("jobs", env=from_file).stderr


def test_slips_with_tokens_are_explained_without_the_secret(farm):
    join = (farm.dir / "join-token").read_text().strip()
    assert "only for agents" in farm.cli("jobs", env={"GPUFARM_TOKEN": join}, status=1).stderr
    misplaced = {"GPUFARM_TOKEN": "", "GPUFARM_TOKEN_FILE": farm.env["GPUFARM_TOKEN"]}
    assert "gfapi1" not in farm.cli("jobs", env=misplaced, status=2).stderr
    assert "taken for an id" in farm.cli("token", "create", "1", status=2).stderr
    farm.cli("token", "create", "lost", "-o", farm.dir / "absent/token", status=1)
    assert len(farm.json("token")) == 2

    def refusal(*options):
        agent = farm.start_agent("a", *options)
        assert agent.exit_status() == 2
        return agent.log

    assert "gfjoin1" not in refusal(f"--join-token-file={join}")
    assert "--role join" in refusal(f"--join-token-file={farm.dir}/api-token")
    assert "the value is empty" in refusal("--host=")
    assert "takes one name" in refusal("--host=gpu[1-2]")
    (farm.dir / "agent-a/identity").write_text("[identity]\nsecret_key hunter2\n")
    said = refusal()
    assert "is damaged" in said and "hunter2" not in said


def new_session(farm, env):
    return {"GPUFARM_TOKEN": farm.http("POST", "/api/v1/sessions", headers=bearer(env))[1]["token"]}


def test_a_session_has_its_tokens_role_and_ends_with_it_or_after_a_day(farm):
    viewer = farm.token("viewer")
    old, young = new_session(farm, viewer), new_session(farm, viewer)
    assert "takes the role submitter" in farm.cli("cancel", 1, env=old, status=1).stderr
    assert old["GPUFARM_TOKEN"] not in str(farm.sql("SELECT * FROM farm.sessions"))
    farm.sql(
        "UPDATE farm.sessions SET expires_at = expires_at - interval '1 day'"
        "    WHERE fingerprint = %s",
        hashlib.sha256(old["GPUFARM_TOKEN"].encode()).hexdigest(),
    )
    assert "expired" in farm.cli("jobs", env=old, status=1).stderr
    farm.cli("jobs", env=young)
    farm.cli("token", "revoke", "viewer")
    assert "revoked" in farm.cli("jobs", env=young, status=1).stderr


def test_a_token_keeps_only_its_newest_sessions(farm):
    viewer = farm.token("viewer")
    admins, oldest = new_session(farm, farm.env), new_session(farm, viewer)
    farm.sql(
        "INSERT INTO farm.sessions"
        "    SELECT n, 3, now() + interval '1 day' FROM generate_series(1, 999) n"
    )
    farm.cli("jobs", env=oldest)
    farm.cli("jobs", env=new_session(farm, viewer))
    farm.cli("jobs", env=oldest, status=1)
    farm.cli("jobs", env=admins)


def test_sessions_share_their_tokens_rate(farm):
    sessions = [bearer(new_session(farm, farm.env)) for _ in range(4)]
    farm.replace_coordinator("--api-rate=1")
    statuses = [farm.http("GET", "/api/v1/me", headers=session)[0] for session in sessions * 5]
    assert statuses[0] == 200 and 429 in statuses


def test_headers_over_the_limit_are_refused(farm):
    with closing(farm.send("GET", "/healthz", headers={"Padding": "x" * (33 << 10)})) as connection:
        assert connection.getresponse().status == 431


@pytest.mark.parametrize(
    "url", ["postgres:/u:{}@[::1]/d", "postgresql://u:{}%zz@[::1]/d", "postgresql://u:x@{}@[::1]/d"]
)
def test_a_mistyped_database_url_does_not_give_its_password_away(url):
    env = {"GPUFARM_DATABASE_URL": url.format("hunter2")}
    said = run(BIN / "gpufarm-coordinator", env=env, status=2).stderr
    assert "should read like" in said and "hunter2" not in said


@pytest.fixture
def certificate(tmp_path):
    paths = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = (
        "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test"
    )
    names = "-addext", "subjectAltName=IP:127.0.0.1"
    run(*request.split(), *names, "-out", paths[0], "-keyout", paths[1])
    return paths


def test_the_api_serves_tls(farm, certificate):
    api_port, agents_port = free_ports(2)
    options = f"--tls-cert={certificate[0]}", f"--tls-key={certificate[1]}"
    for wrong, words in (options[:1], "go together"), (
        [options[0], f"--tls-key={__file__}"],
        "PEM",
    ):
        refused = farm.start_coordinator(api_port, agents_port, *wrong)
        assert refused.exit_status() == 2 and words in refused.log
    farm.start_coordinator(api_port, agents_port, *options).wait_for_log("API on")

    secure = {"GPUFARM_URL": f"https://127.0.0.1:{api_port}"}
    assert "is not trusted" in farm.cli("jobs", env=secure, status=1).stderr
    assert farm.json("jobs", env={**secure, "GPUFARM_CA_FILE": str(certificate[0])}) == []
    farm.cli("jobs", env={"GPUFARM_URL": f"http://127.0.0.1:{api_port}"}, status=1)


def test_a_token_that_floods_is_slowed_and_others_are_not(farm):
    eager, calm = farm.token("submitter"), farm.token("viewer")
    farm.replace_coordinator("--api-rate=1")

    def status(headers):
        return farm.http("GET", "/api/v1/jobs", headers=headers)[0]

    assert status(bearer(calm)) == status(bearer(eager)) == 200
    wait_until(lambda: status({"Authorization": "Bearer guess"}) == 429, "a stranger is slowed")
    wait_until(lambda: status(bearer(eager)) == 429, "the token is slowed")
    assert status(bearer(calm)) == 200
    said = farm.cli("submit", "-", input="slip: 1", env=eager, status=2).stderr
    assert "unknown key 'slip'" in said


def test_an_agent_that_floods_is_slowed_and_others_are_not(context, farm):
    farm.replace_coordinator("--agent-rate=2")
    eager, calm = (ScriptedAgent(context, farm, name) for name in "AB")
    wait_until(lambda: eager.send(eager.pack(poll={})).status == RETRY, "it is slowed")
    assert calm.ask(poll={}).status == OK
    wait_until(lambda: eager.send(eager.pack(poll={})).status == OK, "it is served again")
