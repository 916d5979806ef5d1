"""A device's or a host's own drain beside a wider one, and what a drain must not hide."""

import pytest

from support.scripted_agent import ScriptedAgent
from support.scripted_rig import gpu


@pytest.fixture
def farm(new_farm, new_rig):
    farm = new_farm("--host=h", env=new_rig(gpu(), gpu()).env)
    farm.wait_for_devices(2)
    return farm


def reasons(farm):
    return [device["reason"] for device in farm.json("devices")]


@pytest.mark.parametrize("group", ["h", "--model=scripted*", "--host=*"])
def test_a_devices_own_drain_outlasts_that_of_its_group(farm, group):
    farm.cli("drain", "SCRIPTED-1", "--reason=loud fan")
    assert farm.cli("drain", group, "--reason=new driver").stdout == "Drained 2 devices.\n"
    assert reasons(farm) == ["new driver", "loud fan"]
    resumed = farm.cli("resume", group)
    assert resumed.stdout == "Resumed 1 device.\n" and reasons(farm) == [None, "loud fan"]
    assert "SCRIPTED-1 stays drained (loud fan), until it is resumed by name" in resumed.stderr
    assert farm.cli("resume", "SCRIPTED-1").stdout == "Resumed 1 device.\n"
    assert farm.cli("resume", group).stdout == "Resumed 0 devices.\n"


def test_a_device_of_a_drained_host_can_get_a_reason_of_its_own(farm):
    farm.cli("drain", "h", "--reason=new driver")
    farm.cli("drain", "SCRIPTED-0", "--reason=loud fan")
    farm.cli("drain", "--device=*", "--reason=power cut")
    farm.cli("resume", "h")
    assert reasons(farm) == ["loud fan", None]
    farm.cli("resume", "--device=*")
    assert reasons(farm) == [None, None]


def test_a_hosts_own_drain_outlasts_that_of_its_rack(context, bare_farm):
    farm = bare_farm
    for number in 1, 2, 3:
        ScriptedAgent(context, farm, f"GPU-{number}", f"gpu{number}").hello(labels={"rack": "a"})
    farm.cli("drain", "gpu1", "--reason=bad DIMM")
    for rack in "--label=rack=a", "gpu*", "gpu[1-3]", "--kind=gpu":
        farm.cli("drain", rack, "--reason=power work")
        assert reasons(farm) == ["bad DIMM", "power work", "power work"]
        resumed = farm.cli("resume", rack)
        assert resumed.stdout == "Resumed 2 devices.\n" and "drained (bad DIMM)" in resumed.stderr
        assert reasons(farm) == ["bad DIMM", None, None]

    farm.cli("drain", "gpu*", "--reason=power work")
    farm.cli("drain", "gpu2", "--reason=loud fan")
    farm.cli("resume", "gpu1", "gpu3")
    farm.cli("resume", "gpu*")
    assert reasons(farm) == [None, "loud fan", None]
    farm.cli("resume", "--device=*")
    assert reasons(farm) == [None] * 3


def test_a_drain_hides_no_other_trouble_and_resume_ends_no_quarantine(new_farm, new_rig):
    rig = new_rig(gpu(["device"]))
    farm = new_farm("--host=h", env=rig.env)
    farm.wait_for_devices(1)
    rig.trouble(0, "device")
    farm.cli("submit", "latency.global")
    farm.wait_for_device("quarantined")
    resumed = farm.cli("resume", "SCRIPTED-0")
    assert resumed.stdout == "Resumed 0 devices.\n" and "stays quarantined" in resumed.stderr
    farm.cli("drain", "h", "--reason=repair")
    assert "drained, quarantined" in farm.cli("devices").stdout
    farm.kill("agent")
    farm.sql("UPDATE farm.agents SET online_until = now()")
    assert "drained, offline" in farm.cli("device", "SCRIPTED-0").stdout
