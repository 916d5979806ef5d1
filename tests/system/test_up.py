"""`gpufarm up`, `down` and `env`, from an empty folder."""

import os
import pwd
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg2
import pytest

from support.farm import Farm
from support.programs import BIN, Background, gpufarm, run

SERVICES = ("postgres", "coordinator", "agent")
PORTS = ("api", "agents", "postgres")
ONE_POINT = ("host.latency", "--param", "footprint=4KiB", "--wait")


@pytest.fixture
def unborn(tmp_path):
    """Gives a farm that does not exist yet, and stops it afterwards."""

    def name_farm(name="farm"):
        farm = Farm(tmp_path / name)
        stack.callback(farm.down)
        return farm

    with ExitStack() as stack:
        yield name_farm


def pids(farm):
    return [farm.pid(service) for service in SERVICES]


def test_a_farm_in_an_oddly_named_folder_keeps_its_data(unborn):
    farm = unborn('it\'s a "farm" $HOME %s; é\\/' + "long" * 40)
    farm.up(env={"PGSSLMODE": "require", "PGPORT": "1", "LANG": "xx_XX.UTF-8"})
    farm.cli("submit", *ONE_POINT)
    running = pids(farm)
    farm.down()
    assert pids(farm) == [None] * 3 and all(running)
    farm.down()
    farm.up()
    assert farm.count("measurements") == 1
    assert len(farm.json("devices")) == 1


def test_commands_find_the_default_farm_with_no_set_up(unborn, template, tmp_path):
    unborn("gpufarm").copy_from(template)
    home = {"XDG_DATA_HOME": str(tmp_path)}
    gpufarm("up", "--detach", env=home)
    assert "1 point measured" in gpufarm("submit", *ONE_POINT, env=home).stderr
    gpufarm("down", "--dir", "", env=home, status=2)
    shell = f'eval "$({BIN}/gpufarm env)" && XDG_DATA_HOME=/none {BIN}/gpufarm job 1'
    assert "done" in run("sh", "-c", shell, env=home).stdout


def test_again_it_starts_only_what_is_missing(farm):
    before = pids(farm)
    farm.up()
    assert pids(farm) == before
    farm.kill("coordinator")
    farm.up()
    assert [old == new for old, new in zip(before, pids(farm))] == [True, False, True]
    assert farm.json("submit", *ONE_POINT)["state"] == "done"


def test_no_agent_means_no_agent(bare_farm):
    assert bare_farm.pid("agent") is None
    assert bare_farm.json("devices") == []


def test_busy_ports_are_left_to_their_owners(farm):
    farm.down()
    taken = [farm.port(name) for name in PORTS]
    with ExitStack() as stack:
        for port in taken:
            stack.enter_context(socket.create_server(("127.0.0.1", port)))
        farm.up()
        assert not set(taken) & {farm.port(name) for name in PORTS}
        assert farm.json("submit", *ONE_POINT)["state"] == "done"


def test_two_services_never_keep_one_port(bare_farm):
    bare_farm.down()
    ini = bare_farm.dir / "farm.ini"
    ini.write_text(
        ini.read_text().replace(f"={bare_farm.port('agents')}", f"={bare_farm.port('api')}")
    )
    assert bare_farm.port("agents") == bare_farm.port("api")
    bare_farm.up("--no-agent")
    assert len({bare_farm.port(name) for name in PORTS}) == 3


def test_farms_that_start_at_once_find_ports_of_their_own(unborn):
    farms = [unborn("one"), unborn("two")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda farm: farm.up("--no-agent"), farms + farms))
    assert len({farm.port(name) for farm in farms for name in PORTS}) == 6
    assert [farm.json("jobs") for farm in farms] == [[], []]


def test_the_token_of_a_stopped_farm_goes_to_nobody(bare_farm):
    bare_farm.down()
    with socket.create_server(("127.0.0.1", bare_farm.port("api"))) as newcomer:
        newcomer.setblocking(False)
        assert "is down" in gpufarm("jobs", "--dir", bare_farm.dir, status=1).stderr
        with pytest.raises(BlockingIOError):
            newcomer.accept()


def test_it_is_closed_to_other_users(farm):
    assert [p.name for p in farm.dir.iterdir() if p.stat().st_mode & 0o077] == []
    with pytest.raises(psycopg2.OperationalError, match="password"):
        psycopg2.connect(farm.env["GPUFARM_DATABASE_URL"], password="wrong")
    assert farm.column("SHOW unix_socket_directories") == [""]
    for name in PORTS:
        # Binding would fail if the farm had the port on every address.
        socket.create_server(("127.0.0.2", farm.port(name))).close()
    secrets = farm.env["GPUFARM_TOKEN"], farm.settings()["farm"]["postgres_password"]
    for pid in pids(farm):
        with open(f"/proc/{pid}/cmdline") as file:
            command_line = file.read()
        assert not any(secret in command_line for secret in secrets)


def test_in_the_foreground_ctrl_c_stops_it(unborn, template, tmp_path):
    farm = unborn().copy_from(template)
    with Background(tmp_path / "log", BIN / "gpufarm", "up", "--dir", farm.dir) as up:
        up.wait_for_log("Ctrl-C")
        up.send_signal(signal.SIGINT)
        assert up.exit_status() == 0
    assert pids(farm) == [None] * 3


def test_a_service_that_cannot_start_is_quoted(bare_farm):
    bare_farm.down()
    (bare_farm.dir / "api-token").write_text("short")
    said = gpufarm("up", "--detach", "--dir", bare_farm.dir, status=1).stderr
    assert "coordinator did not start" in said and "shorter than" in said


@pytest.mark.parametrize("command", ["env", "down", "jobs"])
def test_with_no_farm_it_says_how_to_start_one(command, tmp_path):
    assert "gpufarm up" in gpufarm(command, "--dir", tmp_path, status=1).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test is an ordinary user's")
def test_an_ordinary_user_can_do_what_root_can(open_folder):
    nobody = pwd.getpwnam("nobody")
    shutil.copytree(BIN, open_folder / "bin")
    os.chown(open_folder, nobody.pw_uid, nobody.pw_gid)

    def as_nobody(*args):
        command = open_folder / "bin/gpufarm", *args, "--dir", open_folder / "farm"
        return run(*command, user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])

    try:
        as_nobody("up", "--detach")
        assert "1 point measured" in as_nobody("submit", *ONE_POINT).stderr
    finally:
        as_nobody("down")
