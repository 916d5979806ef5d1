"""The real CUDA runner, on a stand-in driver."""

import re

import pytest

from support.programs import BIN
from support.stand_in_gpus import MODEL, Outcome, link_job

RUNNER = BIN / "gpufarm-runner-cuda"
pytestmark = pytest.mark.cuda
DRIVER_MISMATCH, ECC_ERROR, ILLEGAL_ADDRESS, UNKNOWN = 803, 214, 700, 999


@pytest.fixture
def gpus(new_gpus):
    return new_gpus(8)


def test_eight_cards_each_get_their_own_readings(gpus):
    gpus.set(gpus.cards[2], throttling=0x4)
    outcome = Outcome(gpus)
    assert outcome.uuids == gpus.contexts() == gpus.cards[::-1]
    for device, result in zip(outcome.devices, outcome.results):
        number = gpus.cards.index(device["uuid"])
        assert device["properties"]["power_limit_w"] == 100 + number
        assert result["telemetry"]["temperature_c"] == 40 + number
        assert result["telemetry"]["throttle_reasons"] == ("power-cap" if number == 2 else "none")


@pytest.mark.parametrize("mask, numbers", [("5,0", [2, 7]), ("1,-1,2", [6]), ("{3},7", [3, 0])])
def test_only_the_cards_in_the_mask_are_touched(gpus, mask, numbers):
    outcome = Outcome(gpus, mask=mask.format(*gpus.cards))
    assert outcome.uuids == gpus.contexts() == [gpus.cards[number] for number in numbers]


def test_an_empty_mask_hides_every_card(gpus):
    assert "CUDA_VISIBLE_DEVICES=''" in Outcome(gpus, mask="", status=2).said


def test_a_card_that_is_lost_costs_that_card_alone(gpus):
    gpus.set(gpus.cards[1], lost=UNKNOWN)
    outcome = Outcome(gpus, status=1)
    assert len(outcome.uuids) == 7 and "a GPU is not offered" in outcome.said


def test_a_mig_slice_is_a_device_and_a_model_of_its_own(gpus):
    slices = gpus.cut(gpus.cards[0], "1g.10gb", "1g.10gb", "3g.40gb")
    outcome = Outcome(gpus)
    assert outcome.uuids == slices + gpus.cards[1:]
    models = [device["model"].removeprefix(MODEL) for device in outcome.devices]
    assert models == [" MIG 1g.10gb", " MIG 1g.10gb", " MIG 3g.40gb"] + [""] * 7
    assert Outcome(gpus, mask=f"{slices[2]},{slices[1]},-1,{slices[0]}").uuids == slices[:0:-1]

    gpus.set("driver", nvml_lacks="nvmlDeviceGetName")
    assert Outcome(gpus, mask=slices[0]).devices[0]["model"] == f"{MODEL} MIG 4 SMs"
    gpus.set(slices[0], tenants=1)
    assert Outcome(gpus, mask=slices[1]).flags() == [[]]


def test_what_nvml_does_not_tell_stays_unknown(gpus):
    gpus.set("driver", nvml_lacks="nvmlDeviceGetTemperature nvmlDeviceGetEnforcedPowerLimit")
    some = Outcome(gpus, mask="0")
    assert "power_limit_w" not in some.devices[0]["properties"]
    assert set(some.results[0]["telemetry"]) == {"sm_clock_mhz", "throttle_reasons"}
    assert some.devices[0]["driver"] == "999.1" and "facts" not in some.results[0]

    gpus.set("driver", nvml_lacks="nvmlInit_v2")
    none = Outcome(gpus, mask="0")
    assert "driver" not in none.devices[0] and set(none.results[0]["telemetry"]) == {"sm_clock_mhz"}
    assert none.results[0]["facts"] == {"tenants": "unknown"}


@pytest.mark.parametrize("hidden", ["", "others", "own others"])
def test_no_context_is_made_on_a_card_in_use(gpus, hidden):
    gpus.set("driver", nvml_hides=hidden)
    gpus.set(gpus.cards[7], tenants=2)
    gpus.set(gpus.cards[6], displays=1)
    outcome = Outcome(gpus, "--patience=1s", mask="0,1", status=1)
    assert ("cannot be seen" if hidden else "2 other processes are using it") in outcome.said
    assert gpus.contexts() == [gpus.cards[6]]
    assert outcome.flags() == [["tenants_unknown"] if "own" in hidden else []]


@pytest.mark.parametrize("hidden", ["", "others"])
def test_a_tenant_that_arrives_is_flagged_and_given_way_to(gpus, new_farm, hidden):
    gpus.set("driver", nvml_hides=hidden)
    gpus.set(gpus.cards[7], tenants=1, tenants_in_point=2)
    farm = new_farm(env={**gpus.env, "CUDA_VISIBLE_DEVICES": "0"})
    assert "1 measured beside another process" in farm.cli("submit", *link_job(3), "--wait").stderr
    rows = farm.json("results")
    assert [row["flags"] for row in rows] == [[], ["tenant"], []]
    assert rows[0]["run"] == rows[1]["run"] != rows[2]["run"]


def test_sharing_has_to_be_asked_for_and_is_flagged(gpus, new_farm):
    gpus.set(gpus.cards[7], tenants=1)
    assert Outcome(gpus, "--share-gpus", points=2, mask="0").flags() == [["tenant"]] * 2
    farm = new_farm("--share-gpus", env={**gpus.env, "CUDA_VISIBLE_DEVICES": "0"})
    assert farm.json("submit", *link_job(2), "--wait")["beside_tenant"] == 2


@pytest.mark.parametrize(
    "card, pin_rate",
    [
        ({"memory_clock_khz": 2619000, "bus_bits": 5120}, 3352.32),
        ({"memory_clock_khz": 8533000, "bus_bits": 256, "integrated": 1, "arch": 121}, None),
        ({"memory_clock_khz": 1300000, "bus_bits": 128, "integrated": 1, "arch": 87}, None),
    ],
    ids=["H100", "GB10", "Orin"],
)
def test_an_integrated_gpu_has_no_pin_rate(gpus, card, pin_rate):
    gpus.set(gpus.cards[7], **card)
    assert Outcome(gpus, mask="0").devices[0]["properties"].get("pin_rate_gbps") == pin_rate


def test_only_a_true_pin_rate_fails_a_figure(gpus):
    gpus.set(gpus.cards[7], memory_clock_khz=1, bus_bits=128)
    assert "above the pin rate" in Outcome(gpus, mask="0", status=1).said
    gpus.set(gpus.cards[7], integrated=1)
    assert Outcome(gpus, mask="0").results[0]["status"] == "measured"


def test_a_driver_that_is_too_old_is_named(gpus):
    gpus.set("driver", cuda_version=11040)
    assert "runs CUDA up to 11.4" in Outcome(gpus, status=2).said


def test_an_agent_finds_its_cards_once_the_driver_works(gpus, new_farm):
    gpus.set("driver", init_error=DRIVER_MISMATCH)
    farm = new_farm(env=gpus.env)
    [host] = farm.json("devices")
    assert "cuInit" in host["notes"][0] and "803" in host["notes"][0]
    gpus.set("driver", init_error=0)
    farm.wait_for_devices(9)
    assert gpus.contexts() == []


def test_a_driver_mismatch_is_not_charged_to_the_job(gpus, new_farm):
    farm = new_farm(env={**gpus.env, "CUDA_VISIBLE_DEVICES": "0"})
    gpus.set("driver", init_error=DRIVER_MISMATCH)
    farm.cli("submit", *link_job(1))
    assert "803" in farm.wait_for_device("quarantined")["reason"]
    gpus.set("driver", init_error=0, version="999.2")
    [task] = farm.wait_for_job(1)["tasks"]
    assert (task["state"], task["failures"]) == ("done", 0)
    assert farm.json("results")[0]["driver"] == "999.2"


@pytest.mark.parametrize("fault, failed_points", [(ECC_ERROR, 0), (ILLEGAL_ADDRESS, 1)])
def test_a_kernels_fault_fails_its_point_and_a_cards_does_not(gpus, new_farm, fault, failed_points):
    gpus.set(gpus.cards[7], fault=fault, fault_in_point=2)
    farm = new_farm(env={**gpus.env, "CUDA_VISIBLE_DEVICES": "0"})
    job = farm.json("submit", *link_job(2), "--wait", status=failed_points)
    assert (job["failed"], job["missing"]) == (failed_points, 0)
    assert ("quarantined" in farm.log("agent")) == (fault == ECC_ERROR)


def test_the_runner_has_no_way_to_change_a_cards_settings():
    called = set(re.findall(rb"nvml[A-Z]\w+", RUNNER.read_bytes()))
    # The one that sets anything moves the runner's own thread, and the events are only heard.
    assert {name for name in called if b"Get" not in name} == {
        b"nvmlInit_v2",
        b"nvmlEventSetCreate",
        b"nvmlDeviceRegisterEvents",
        b"nvmlEventSetWait_v2",
        b"nvmlDeviceSetCpuAffinity",
    }
