"""The daemons' settings: a flag over a variable over the file over the default."""

import re

import pytest

from support.programs import BIN, free_ports, run, wait_until

AGENT, COORDINATOR = BIN / "gpufarm-agent", BIN / "gpufarm-coordinator"


@pytest.fixture
def config(tmp_path):
    return tmp_path / "gpufarm.conf"


def chosen_folder(*options, env=None):
    """The agent's --state-dir, as it reports it."""
    said = run(AGENT, "--check", *options, env=env, status=1)
    return re.search(r"spool +(.*) has .* free", said.stdout)[1]


def test_the_order_of_precedence(config, tmp_path):
    config.write_text(f"state-dir = {tmp_path}/file\n")
    file, flag = f"--config={config}", f"--state-dir={tmp_path}/flag"
    variable = {"GPUFARM_STATE_DIR": f"{tmp_path}/variable"}
    assert chosen_folder(flag, file, env=variable) == f"{tmp_path}/flag"
    assert chosen_folder(file, env=variable) == f"{tmp_path}/variable"
    assert chosen_folder(file, env={"GPUFARM_STATE_DIR": ""}) == f"{tmp_path}/file"


def test_a_switch_can_be_turned_off_from_above(config, tmp_path):
    config.write_text("state-dir = state\nhost = node\nshare-state-dir = Yes\n")
    file, off = f"--config={config}", {"GPUFARM_SHARE_STATE_DIR": "0"}
    on = chosen_folder(file), chosen_folder("--share-state-dir", file, env=off)
    assert on == (f"{tmp_path}/state/node/0",) * 2
    assert chosen_folder(file, env=off) == f"{tmp_path}/state"
    assert chosen_folder(file, "--share-state-dir=false") == f"{tmp_path}/state"


@pytest.mark.parametrize(
    "text, name",
    [
        ("state-dir=a", "a"),
        ("\ufeffstate-dir = a\r\n\r\n# Büro\r\n", "a"),
        ("# first\rstate-dir = a\r", "a"),
        ("  STATE-DIR\t=\ta b  \n", "a b"),
        ("state-dir = a#1 # a comment\n", "a#1"),
        ('state-dir = "a # b"  # a comment\n', "a # b"),
        ("state-dir = 'größe=1'\n", "größe=1"),
        ("state-dir = ~/a\n", "home/a"),
    ],
)
def test_files_as_people_save_them(config, tmp_path, text, name):
    config.write_bytes(text.encode())
    home = {"HOME": f"{tmp_path}/home"}
    assert chosen_folder(f"--config={config}", env=home) == f"{tmp_path}/{name}"


@pytest.mark.parametrize(
    "program, text, words",
    [
        (AGENT, b"\r\nstate_dir = a", "2: unknown key 'state_dir'; did you mean 'state-dir'?"),
        (AGENT, b"lease = 3", "1: unknown key 'lease'"),
        (AGENT, b"[agent]", "1: the line should read KEY = VALUE"),
        (AGENT, b'host = "a', "1: the line should read KEY = VALUE"),
        (AGENT, b"host = a\nhost = b", "2: host is set twice"),
        (AGENT, b"host =", "1: host: the value is empty"),
        (AGENT, b"host = # none", "1: host: the value is empty"),
        (AGENT, b"host = a,b", "1: host: it takes one name"),
        (AGENT, b"check = true", "1: --check works only on the command line"),
        (AGENT, b"share-gpus = maybe", "1: share-gpus: 'maybe' should be true or false"),
        (AGENT, b"idle-limit = 10", "1: idle-limit: '10' is not a length of time"),
        (AGENT, b"coordinator = farm", "1: coordinator: 'farm' is no address"),
        (AGENT, b"label = a=1\nlabel = b", "2: label: 'b' should read NAME=VALUE"),
        (AGENT, b"\n# B\xfcro", "2: not UTF-8 text"),
        (AGENT, "host = a".encode("utf-16"), "1: not UTF-8 text"),
        (COORDINATOR, b"lease = 0", "1: lease: '0' should be a whole number from 1 to 3600"),
        (COORDINATOR, b"api = 7420", "1: api: cannot serve on '7420'"),
        (COORDINATOR, b"agents = 7421", "1: agents: '7421' is no address"),
    ],
)
def test_an_error_names_the_file_and_the_line(config, program, text, words):
    config.write_bytes(text)
    assert f"{config}:{words}" in run(program, "--config", config, status=2).stderr


def test_an_error_names_the_flag_or_the_variable(config):
    assert "--spool-limit: it takes" in run(AGENT, "--spool-limit=1KiB", status=2).stderr
    assert "--state-dir: the value is empty" in run(AGENT, "--state-dir=", status=2).stderr
    assert "GPUFARM_LEASE: 'x'" in run(COORDINATOR, env={"GPUFARM_LEASE": "x"}, status=2).stderr
    assert f"{config}: No such file" in run(AGENT, "--config", config, status=2).stderr
    assert "limit of 1 MiB" in run(AGENT, "--config=/dev/zero", status=2).stderr


@pytest.mark.parametrize(
    "program, text",
    [
        (COORDINATOR, "database-url postgresql://u:hunter2@[::1]/d"),
        (COORDINATOR, "database-url = postgres:/u:hunter2@[::1]/d"),
        (AGENT, "gfjoin1.hunter2="),
        (AGENT, "coordinator = 127.0.0.1:1\nstate-dir = a\njoin-token-file = gfjoin1.hunter2"),
    ],
)
def test_an_error_gives_no_secret_away(config, program, text):
    config.write_text(text)
    assert "hunter2" not in run(program, "--config", config, status=2).stderr


def test_the_database_has_no_flag():
    assert "Unknown option" in run(COORDINATOR, "--database-url=x", status=2).stderr


def test_a_farm_runs_from_files_and_lists_are_replaced_whole(bare_farm):
    farm, (api, agents) = bare_farm, free_ports(2)
    (farm.dir / "coordinator.conf").write_text(
        f"database-url = {farm.env['GPUFARM_DATABASE_URL']}\n"
        f"api = 127.0.0.1:{api}\nagents = 127.0.0.1:{agents}\njoin-token-file = new-token\n"
    )
    (farm.dir / "agent.conf").write_text(
        f"coordinator = 127.0.0.1:{agents}\njoin-token-file = new-token\n"
        "state-dir = agents\nshare-state-dir = true\nlabel = rack = 7\nlabel = cards=0,1\n"
    )
    farm.start(
        "gpufarm-coordinator",
        f"--config={farm.dir}/coordinator.conf",
        env={"GPUFARM_DATABASE_URL": ""},
    ).wait_for_log(f"API on 127.0.0.1:{api}")
    for host, labels in ("a", ""), ("b", "row=2, pdu=x"):
        env = {"GPUFARM_HOST": host, "GPUFARM_LABEL": labels}
        farm.start("gpufarm-agent", f"--config={farm.dir}/agent.conf", env=env)
    wait_until(lambda: farm.count("farm.agents WHERE host IS NOT NULL") == 2, "both have come")
    assert farm.column("SELECT labels FROM farm.agents ORDER BY host") == [
        {"rack": "7", "cards": "0,1"},
        {"row": "2", "pdu": "x"},
    ]
