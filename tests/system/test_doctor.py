"""`gpufarm doctor`, with the real CUDA runner on a stand-in driver."""

import os
import re
import shutil
import signal

import pytest

from support.programs import BIN, free_ports, gpufarm, run

pytestmark = pytest.mark.cuda
TOPICS = {"driver", "toolkit", "devices", "NVML", "coordinator", "token", "clock", "spool"}


@pytest.fixture
def gpus(new_gpus, monkeypatch):
    gpus = new_gpus(2)
    for name, value in gpus.env.items():
        monkeypatch.setenv(name, value)
    return gpus


@pytest.fixture(scope="module")
def quiet_farm(new_module_farm):
    return new_module_farm("--no-agent")


class Findings:
    def __init__(self, done):
        self.all = re.findall(r"^(\w+) +(\w+) +(.*(?:\n +->.*)?)", done.stdout, re.M)
        assert {topic for _, topic, _ in self.all} == TOPICS
        assert done.returncode == any(grade == "FAIL" for grade, _, _ in self.all)
        assert all("->" in text for grade, _, text in self.all if grade in ("FAIL", "warn"))

    def graded(self, wanted):
        """The text, with its advice, under each topic."""
        return {
            topic: "\n".join(text for *key, text in self.all if key == [wanted, topic])
            for grade, topic, _ in self.all
            if grade == wanted
        }


def doctor(farm, env=None, **changed):
    settings = {
        "coordinator": f"127.0.0.1:{farm.port('agents')}",
        "join_token_file": farm.dir / "join-token",
        "state_dir": farm.dir / "agent-node",
        **changed,
    }
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items() if value]
    return Findings(gpufarm("doctor", *flags, env=env, status=None))


def test_a_sound_node_passes_and_is_not_enrolled(gpus, quiet_farm):
    found = doctor(quiet_farm)
    assert {grade for grade, _, _ in found.all} == {"ok"}
    ok = found.graded("ok")
    assert ok["driver"] == "999.1" and all(card in ok["devices"] for card in gpus.cards)
    assert sorted(gpus.contexts()) == sorted(gpus.cards)
    assert quiet_farm.count("farm.agents") == 0 and not (quiet_farm.dir / "agent-node").exists()


@pytest.mark.parametrize(
    "group, values, grade, topic, words",
    [
        ("driver", {"init_error": 803}, "FAIL", "driver", "reboot"),
        ("driver", {"init_error": 802}, "FAIL", "driver", "nvidia-fabricmanager"),
        ("driver", {"init_error": 34}, "FAIL", "driver", "stubs"),
        ("driver", {"init_error": 999}, "FAIL", "driver", "nvidia-modprobe"),
        ("driver", {"init_error": 100}, "FAIL", "devices", "/dev/nvidia*"),
        ("driver", {"cuda_version": 11040}, "FAIL", "toolkit", "runs CUDA up to 11.4"),
        ("driver", {"nvml_lacks": "nvmlInit_v2"}, "warn", "NVML", "libnvidia-ml.so.1"),
        ("card", {"load_error": 209}, "FAIL", "toolkit", "GPUFARM_CUDA_ARCHITECTURES"),
        ("card", {"lost": 999}, "FAIL", "devices", "Xid"),
    ],
)
def test_each_ailment_has_its_remedy(gpus, quiet_farm, group, values, grade, topic, words):
    gpus.set(gpus.cards[0] if group == "card" else group, **values)
    found = doctor(quiet_farm).graded(grade)
    assert list(found) == [topic] and words in found[topic]


def test_a_mask_that_hides_every_card(gpus, quiet_farm):
    faults = doctor(quiet_farm, env={"CUDA_VISIBLE_DEVICES": ""}).graded("FAIL")
    assert "unset CUDA_VISIBLE_DEVICES" in faults["devices"]


@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="this machine has a driver")
def test_no_driver(quiet_farm):
    assert "install the driver" in doctor(quiet_farm).graded("FAIL")["driver"]


def test_missing_runners(quiet_farm, tmp_path):
    faults = doctor(quiet_farm, env={"GPUFARM_RUNNER_DIR": str(tmp_path)}).graded("FAIL")
    assert "nvcc" in faults["toolkit"] and "beside gpufarm-agent" in faults["devices"]


def test_a_card_in_use_is_not_touched(gpus, quiet_farm):
    gpus.set(gpus.cards[0], tenants=1)
    found = doctor(quiet_farm, env={"GPUFARM_SHARE_GPUS": "true"})
    assert "1 other process" in found.graded("warn")["devices"]
    assert gpus.contexts() == [gpus.cards[1]]


def test_a_running_agent_is_left_alone(gpus, new_farm):
    farm = new_farm("--host=bench")
    agents = "SELECT id, greeted_at FROM farm.agents"
    before = farm.sql(agents)
    found = Findings(gpufarm("doctor", env={"GPUFARM_DIR": str(farm.dir)}))
    assert "an agent is running" in found.graded("skip")["toolkit"]
    assert "this agent's key" in found.graded("ok")["token"]
    assert "no folder" in doctor(farm, state_dir=None).graded("FAIL")["spool"]
    assert gpus.contexts() == [] and farm.sql(agents) == before

    farm.kill("agent", signal.SIGTERM)
    assert "ran" in Findings(gpufarm("doctor", "--dir", farm.dir)).graded("ok")["toolkit"]


def test_each_coordinator_is_tried(gpus, quiet_farm):
    closed, agents = free_ports(1)[0], quiet_farm.port("agents")
    found = doctor(quiet_farm, coordinator=f"127.0.0.1:{agents},127.0.0.1:{closed}")
    assert f"{closed}: cannot connect" in found.graded("FAIL")["coordinator"]
    assert {"coordinator", "token"} <= set(found.graded("ok"))


def test_the_port_of_the_api_is_not_the_agents(gpus, quiet_farm):
    found = doctor(quiet_farm, coordinator=f"127.0.0.1:{quiet_farm.port('api')}")
    assert "--api" in found.graded("FAIL")["coordinator"] and "token" in found.graded("skip")


def test_a_token_that_is_missing_or_of_the_wrong_kind(gpus, quiet_farm):
    for name, words in ("absent", "No such file"), ("api-token", "whole join token"):
        found = doctor(quiet_farm, join_token_file=quiet_farm.dir / name)
        assert words in found.graded("FAIL")["token"]
        assert "something listens" in found.graded("skip")["coordinator"]


def test_a_revoked_token_and_a_revoked_key(gpus, bare_farm):
    agent = bare_farm.start_agent("node")
    bare_farm.wait_for_devices(3)
    agent.stop()
    bare_farm.cli("token", "revoke", "join")
    assert not doctor(bare_farm).graded("FAIL")
    faults = doctor(bare_farm, state_dir=bare_farm.dir / "new").graded("FAIL")
    assert list(faults) == ["token"] and "expired or was revoked" in faults["token"]
    bare_farm.cli("agent", "revoke", "1")
    assert "use a new --state-dir" in doctor(bare_farm).graded("FAIL")["token"]


def test_the_spool_is_counted_and_left_as_it_is(gpus, quiet_farm, tmp_path):
    names = "spool/1-1.report", "spool/2-1.report", "spool/3-1.report.half", "rejected/0-1.report"
    files = [tmp_path / name for name in names]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    found = doctor(quiet_farm, state_dir=tmp_path, env={"GPUFARM_SPOOL_LIMIT": "1000000GiB"})
    warnings = found.graded("warn")["spool"]
    assert "2 reports not yet" in warnings and "1 refused report" in warnings
    assert "less than --spool-limit" in warnings and all(file.exists() for file in files)
    assert "Not a directory" in doctor(quiet_farm, state_dir=files[0]).graded("FAIL")["spool"]


@pytest.mark.skipif(os.geteuid() != 0, reason="becoming another user takes root")
def test_another_users_folder(open_folder):
    agent, state = shutil.copy(BIN / "gpufarm-agent", open_folder), open_folder / "state"
    state.mkdir(mode=0o700)
    done = run(agent, "--check", f"--state-dir={state}", user="nobody", status=1)
    assert "check as the agent's user" in Findings(done).graded("FAIL")["spool"]
