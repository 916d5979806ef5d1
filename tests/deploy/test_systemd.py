"""The systemd units and their configuration files. Needs systemd's programs, not a running one."""

import json
import re
import shlex

import pytest

from support.programs import BIN, ROOT, free_ports, run

SHIPPED = ROOT / "deploy/systemd"
PROGRAMS = "gpufarm-agent", "gpufarm-coordinator"


def directives(program, name):
    text = (SHIPPED / f"{program}.service").read_text().replace("\\\n", " ")
    return re.findall(rf"^{name}=(.*)", text, re.M)


@pytest.fixture(params=PROGRAMS)
def unit(request, tmp_path):
    """With the build's program in place of the installed one."""
    path = tmp_path / f"{request.param}.service"
    path.write_text((SHIPPED / path.name).read_text().replace("/usr/bin/gpufarm", f"{BIN}/gpufarm"))
    return path


def test_systemd_has_nothing_to_say_against_a_unit(unit):
    done = run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    assert unit.name not in done.stdout + done.stderr


def test_systemd_rates_its_exposure_at_most_2_5_of_10(unit):
    rating = run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit)
    assert "Overall exposure level" in rating.stdout


def test_the_agent_can_reach_devices_and_see_other_processes():
    unit = SHIPPED / "gpufarm-agent.service"
    rating = run("systemd-analyze", "security", "--offline=true", "--json=short", unit)
    in_force = {row["json_field"]: row["set"] for row in json.loads(rating.stdout)}
    in_the_way = "PrivateDevices DeviceAllow ProtectClock ProtectProc ProcSubset PrivateUsers"
    assert [name for name in in_the_way.split() if in_force[name]] == []
    assert "landlock_restrict_self" in " ".join(directives("gpufarm-agent", "SystemCallFilter"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_commented_setting_is_valid(program, tmp_path):
    text = (SHIPPED / f"{program.removeprefix('gpufarm-')}.conf").read_text()
    config = tmp_path / "all.conf"
    config.write_text(re.sub(r"^#(?=[\w-]+ = )", "", text, flags=re.M))
    # Each stops at the first thing that it opens, which is after its settings are read.
    env = {"GPUFARM_DATABASE_URL": f"host={tmp_path}", "GPUFARM_STATE_DIR": "/dev/null/absent"}
    said = run(BIN / program, "--config", config, env=env, status=1).stderr
    assert str(tmp_path) in said or "/dev/null/absent" in said
    assert config.name not in said


def test_the_units_commands_and_files_make_a_working_farm(bare_farm, tmp_path):
    def moved(text):
        """To this test's folder, and off the usual ports."""
        text = re.sub(r"/(etc/gpufarm|var/lib)\b", str(tmp_path), text)
        return text.replace(":7421", f":{agents}").replace("/usr/bin/", "")

    def start(program, **env):
        [command] = directives(program, "ExecStart")
        [state] = directives(program, "StateDirectory")
        (tmp_path / state).mkdir()
        credentials = str(tmp_path / "gpufarm")
        words = shlex.split(moved(command).replace("${CREDENTIALS_DIRECTORY}", credentials))
        return bare_farm.start(*words, env=env)

    api, agents = free_ports(2)
    for config in SHIPPED.glob("*.conf"):
        (tmp_path / config.name).write_text(moved(config.read_text()))
    addresses = {"GPUFARM_API": f"127.0.0.1:{api}", "GPUFARM_AGENTS": f"127.0.0.1:{agents}"}
    start("gpufarm-coordinator", **addresses).wait_for_log("API on")
    start("gpufarm-agent")
    bare_farm.wait_for_devices(1)
    admin = {
        "GPUFARM_URL": f"http://127.0.0.1:{api}",
        "GPUFARM_TOKEN": (tmp_path / "gpufarm/api-token").read_text().strip(),
    }
    job = bare_farm.json("submit", "host.latency", "--param=footprint=4KiB", "--wait", env=admin)
    assert job["measured"] == 1 and (tmp_path / "gpufarm-agent/identity").exists()
