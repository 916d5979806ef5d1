"""A host whose GPUs cannot be used must not pass for a host that has none."""

import json

import pytest

from support.mounts import needs_mounts, with_mounts, write_tree
from support.programs import BIN, gpufarm, run
from support.scripted_rig import gpu
from support.stand_in_gpus import Outcome, link_job

NO_DEVICE, DRIVER_MISMATCH, UNKNOWN = 100, 803, 999
SUITE = """
targets: {unmatched: skip}
experiments:
  - benchmark: bandwidth.link
    params: {direction: to-device, memory: pinned, size: 4KiB}
  - benchmark: host.latency
    params: {footprint: 4KiB}
"""


@pytest.fixture
def gpus(new_gpus):
    return new_gpus(2)


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "suite.yaml").write_text(SUITE)
    return tmp_path / "suite.yaml"


def with_pci_device(folder, kind="0x030200", vendor="0x10de", driver=None):
    address = "0000:1b:00.0"
    bus = write_tree(folder / "bus", {f"{address}/vendor": vendor, f"{address}/class": kind})
    if driver:
        (bus / address / "driver").symlink_to(f"../../../bus/pci/drivers/{driver}")
    return with_mounts({"/sys/bus/pci/devices": bus})


def runners(folder, cuda_script=None):
    """The host's runner, and a script or nothing for the GPUs."""
    (folder / "gpufarm-runner-host").symlink_to(BIN / "gpufarm-runner-host")
    if cuda_script:
        (folder / "gpufarm-runner-cuda").write_text(f"#!/bin/sh\n{cuda_script}\n")
        (folder / "gpufarm-runner-cuda").chmod(0o755)
    return {"GPUFARM_RUNNER_DIR": str(folder)}


@pytest.mark.cuda
@pytest.mark.parametrize("spread", ["each", "per-model", "any"])
@pytest.mark.parametrize(
    "fault, mask, words",
    [
        ({"init_error": DRIVER_MISMATCH, "nvml_lacks": "nvmlInit_v2"}, None, "803"),
        ({"init_error": NO_DEVICE}, None, "100"),
        ({"init_error": NO_DEVICE}, "0", "CUDA_VISIBLE_DEVICES='0'"),
        ({"cuda_version": 11040}, None, "runs CUDA up to 11.4"),
    ],
)
def test_a_suite_measures_the_host_and_fails(gpus, suite, spread, fault, mask, words):
    gpus.set("driver", **fault)
    env = {**gpus.env, **({"CUDA_VISIBLE_DEVICES": mask} if mask else {})}
    done = gpufarm("run", suite, f"--spread={spread}", "--format=json", env=env, status=1)
    assert {row["benchmark"] for row in json.loads(done.stdout)} == {"host.latency"}
    last_line = done.stderr.splitlines()[-1]
    assert "bandwidth.link did not reach all" in last_line and words in last_line


@pytest.mark.cuda
def test_a_run_that_wants_no_gpu_passes(gpus, suite):
    gpus.set("driver", init_error=DRIVER_MISMATCH)
    gpufarm("run", suite, "--spread=each", "--kind=host", env=gpus.env)
    for mask in "", "-1", "NoDevFiles":
        gpufarm("run", suite, "--spread=each", env={**gpus.env, "CUDA_VISIBLE_DEVICES": mask})


@pytest.mark.cuda
def test_a_lost_card_fails_only_a_run_that_is_meant_for_it(gpus):
    good, lost = gpus.cards
    gpus.set(lost, lost=UNKNOWN)
    assert Outcome(gpus, status=1).uuids == [good]
    assert Outcome(gpus, f"--device={good}", f"--device={lost}", status=1).uuids == [good]
    assert Outcome(gpus, f"--device={good}").uuids == [good]


@pytest.mark.cuda
@needs_mounts
@pytest.mark.parametrize("vendor, status", [("0x10de", 1), ("0x1a03", 0)])
def test_a_driver_that_finds_no_card_is_held_against_the_bus(gpus, suite, vendor, status):
    gpus.set("driver", init_error=NO_DEVICE, nvml_lacks="nvmlInit_v2")
    wrapper = with_pci_device(gpus.folder, vendor=vendor)
    said = run(*wrapper, BIN / "gpufarm", "run", suite, env=gpus.env, status=status).stderr
    assert ("at PCI address 0000:1b:00.0" in said) == bool(status)


@needs_mounts
@pytest.mark.parametrize(
    "device, status",
    [({}, 1), ({"driver": "nouveau"}, 1), ({"driver": "vfio-pci"}, 0), ({"kind": "0x068000"}, 0)],
    ids=["no driver", "another driver", "a virtual machine's", "an NVSwitch"],
)
def test_a_card_on_the_bus_that_nothing_offers(suite, tmp_path, monkeypatch, device, status):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    wrapper = with_pci_device(tmp_path, **device)
    run(*wrapper, BIN / "gpufarm", "run", suite, env=runners(tmp_path), status=status)


def test_a_runner_that_crashes_fails_the_run(suite, tmp_path):
    env = {**runners(tmp_path, "kill -KILL $$"), "CUDA_VISIBLE_DEVICES": "0"}
    assert "died of signal 9" in gpufarm("run", suite, env=env, status=1).stderr.splitlines()[-1]


@pytest.mark.cuda
def test_an_agent_tells_the_farm_for_as_long_as_it_lasts(gpus, new_farm):
    gpus.set("driver", init_error=DRIVER_MISMATCH)
    farm = new_farm(env=gpus.env)
    [host] = farm.json("devices")
    assert "803" in host["properties"]["gpu_fault"]
    gpus.set("driver", init_error=0)
    farm.wait_for_devices(3)
    assert not any("gpu_fault" in device["properties"] for device in farm.json("devices"))


def broken_agent(farm, folder):
    env = {**runners(folder, "echo no driver >&2; exit 1"), "CUDA_VISIBLE_DEVICES": "0"}
    return farm.start_agent("broken", "--host=broken", env=env)


def test_a_suite_fails_on_a_farm_whose_only_gpus_cannot_be_used(bare_farm, suite, tmp_path):
    broken_agent(bare_farm, tmp_path)
    bare_farm.wait_for_devices(1)
    said = bare_farm.cli("submit", suite, "--wait", status=1).stderr
    assert "bandwidth.link on broken" in said and "no driver" in said
    assert "1 point measured, 1 missing" in said
    bare_farm.cli("submit", suite, "--kind=host", "--wait")


def test_a_job_for_each_card_fails_for_those_that_were_never_seen(new_farm, new_rig, tmp_path):
    farm = new_farm("--host=sound", env=new_rig(gpu()).env)
    broken_agent(farm, tmp_path)
    farm.wait_for_devices(2)
    job = "submit", *link_job(1), "--wait"
    for targets in [], ["--kind=gpu", "--model=Scripted*"]:
        said = farm.cli(*job, "--spread=each", *targets, status=1).stderr
        assert "no driver" in said and "1 point measured, 1 missing" in said
    farm.cli(*job, "--spread=each", "--host=sound")
    farm.cli(*job, "--spread=each", "--device=SCRIPTED-0")
    farm.cli(*job)
