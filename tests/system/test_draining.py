"""A device's or a host's own drain beside a wider one, and what a drain must not hide."""

import pytest

from support.scripted_agent import OK, ScriptedAgent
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


def offer(agent, *cards):
    """Each card is its UUID and its slot."""
    devices = [
        {
            **agent.device,
            "uuid": uuid,
            "properties": [{"name": "pci", "text": f"0000:0{slot}:00.0"}],
        }
        for uuid, slot in cards
    ]
    assert agent.hello(devices=devices).status == OK


def drained(farm):
    return {row["device"]: row["reason"] for row in farm.json("devices") if row["reason"]}


@pytest.mark.parametrize("selector", ["h", "--kind=gpu"])
def test_a_new_card_is_drained_with_its_host(context, bare_farm, selector):
    farm, agent = bare_farm, ScriptedAgent(context, bare_farm, "GPU-old")
    offer(agent, ("GPU-old", 1))
    farm.cli("submit", "latency.global")
    farm.cli("drain", selector, "--reason=repair")
    offer(agent, ("GPU-new", 1))
    agent.device["uuid"] = "GPU-new"
    assert drained(farm) == {"GPU-new": "repair"} and agent.work() == []
    assert farm.cli("resume", selector).stdout == "Resumed 1 device.\n"
    assert agent.work() == [1]

    offer(agent, ("GPU-new", 1), ("GPU-old", 2))
    assert drained(farm) == {}


def test_a_card_that_moves_takes_along_only_a_drain_of_its_own(context, bare_farm):
    farm = bare_farm
    a, b, c = (ScriptedAgent(context, farm, f"GPU-{host}", host) for host in "abc")
    plain, named, matched = ("GPU-plain", 2), ("GPU-named", 3), ("GPU-matched", 4)

    def move(source, target, *cards):
        offer(source, (f"GPU-{source.host}", 1))
        offer(target, (f"GPU-{target.host}", 1), *cards)

    offer(a, ("GPU-a", 1), named, matched)
    farm.cli("drain", "--device=GPU-named", "--reason=loud fan")
    farm.cli("drain", "--device=GPU-match*", "--reason=bad batch")
    move(a, c, plain, named, matched)
    offer(c, ("GPU-c", 1), plain, named, matched, ("GPU-new", 5))
    assert drained(farm) == {"GPU-named": "loud fan", "GPU-matched": "bad batch"}
    farm.cli("resume", "--device=GPU-match*")

    farm.cli("drain", "b", "--reason=repair")
    move(c, b, plain, named)
    assert drained(farm) == {"GPU-b": "repair", "GPU-plain": "repair", "GPU-named": "loud fan"}
    move(b, a, plain, named)
    assert drained(farm) == {"GPU-b": "repair", "GPU-named": "loud fan"}


def test_a_restarted_or_new_agent_changes_no_drain_of_its_host(context, bare_farm):
    farm, agent = bare_farm, ScriptedAgent(context, bare_farm, "GPU-0")
    cards = ("GPU-0", 1), ("GPU-1", 2)
    offer(agent, *cards)
    farm.cli("drain", "h", "--reason=repair")
    farm.cli("resume", "--device=GPU-1")
    offer(agent, *cards)
    assert drained(farm) == {"GPU-0": "repair"}
    farm.cli("agent", "revoke", "h")
    offer(ScriptedAgent(context, farm, "GPU-0"), *cards, ("GPU-2", 3))
    assert drained(farm) == {"GPU-0": "repair", "GPU-2": "repair"}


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
