"""Make-believe cards behind the real CUDA runner, through the library in tests/stand_in."""

import configparser
import json
import uuid

from support.programs import BUILD, gpufarm

MODEL = "Stand-in GPU"
PROHIBITED, EXCLUSIVE_PROCESS = 2, 3


def link_job(points):
    """The arguments for the one benchmark that the stand-in can run."""
    params = "direction=to-device", "memory=pinned", f"size=4KiB..{4 * points}KiB+4KiB"
    return "bandwidth.link", *(f"--param={param}" for param in params)


def device_uuid(prefix, number):
    return f"{prefix}-{uuid.uuid5(uuid.NAMESPACE_OID, f'{prefix}{number}')}"


class StandInGpus:
    """`cards` is in NVML's order, and CUDA's is the reverse.

    The group "driver" takes init_error, cuda_version, tells_index, nvml_lacks (functions) and
    nvml_hides: "own" and "others" (processes), "names" (theirs), and "clients" (of MPS, from the
    list of compute processes). A device takes:

    - CUDA errors: lost, context_error, load_error, spoilt_by_a_point, and fault with fault_in_point
    - what it is: arch, integrated, memory_clock_khz, bus_bits, numa_node, compute_mode
    - who is on it: tenants with tenants_in_point, rivals (tenants that come just before our
      context), displays, mps_server, and through_mps (whether processes are its clients)
    - what it shows: idle_mib (in use, by no process), busy_readings (of its utilisation),
      throttling, and changes (the elements that a user's kernel seems to write; nothing runs it)
    - for users' kernels: plays (see tests/stand_in/user_kernels.h), and launch_error
    - its readings, each absent without its key: serial, pcie_max, pcie with pcie_idle_readings (at
      generation 1), nvlinks with nvlinks_down, xid (0, or that of the fault), and field_ID. The
      lists `narrow` and `rising` name fields of 32 bits, and fields that grow with each point
    - ns_a_thread: how long a user's kernel seems to take, for each thread of its block
    - wrong_bit: the place of the one that memory.patterns seems to find
    """

    def __init__(self, folder, count):
        self.folder, self.world = folder, configparser.ConfigParser()
        folder.mkdir()
        (folder / "journal").touch()
        for name in "libcuda.so.1", "libnvidia-ml.so.1":
            (folder / name).symlink_to(BUILD / "tests/libstand-in.so")
        self.env = {"LD_LIBRARY_PATH": str(folder), "STAND_IN_WORLD": str(folder / "world")}
        self.cards = [device_uuid("GPU", number) for number in range(count)]
        self.set("driver", version="999.1", cuda_version=99000, journal=folder / "journal")
        self.set("driver", launches=folder / "launches")
        for number, card in enumerate(self.cards):
            self.set(card, name=MODEL, cuda_name=MODEL, pci=f"0000:{number:02}:00.0")
            self.set(
                card,
                arch=90,
                idle_mib=1,
                cuda_rank=count - 1 - number,
                power_limit=100 + number,
                temperature=40 + number,
            )

    def set(self, group, **values):
        self.world.read_dict({group: values})
        with open(self.folder / "next", "w") as file:
            self.world.write(file)
        (self.folder / "next").rename(self.folder / "world")

    def pull(self, card):
        """Takes it out of the machine, and returns its keys."""
        keys = dict(self.world[card])
        self.world.remove_section(card)
        self.set("driver")
        return keys

    def cut(self, card, *profiles):
        """CUDA names the slices like their card, as older drivers do. An idle one has as much
        memory in use as on an A100."""
        slices = [device_uuid("MIG", f"{card}{number}") for number in range(len(profiles))]
        for one, profile in zip(slices, profiles):
            self.set(one, **{**self.world[card], "card": card, "name": f"{MODEL} MIG {profile}"})
            self.set(one, sevenths=profile[0], idle_mib=round(35.6 * int(profile[0])))
        return slices

    def contexts(self):
        """The device of each context that was made."""
        return (self.folder / "journal").read_text().split()

    def hook_options(self):
        """A spec that the stand-in can run in the place of `health`, and a baseline to pass."""
        spec, baseline = self.folder / "link.yaml", self.folder / "floor.json"
        params = {"direction": "to-device", "memory": "pinned", "size": "4KiB"}
        experiment = {"benchmark": "bandwidth.link", "params": params}
        spec.write_text(json.dumps({"experiments": [experiment]}))
        floor = {"benchmark": "bandwidth.link", "metric": "bandwidth", "fail": 1e-9}
        models = [{"model": MODEL, "figures": [floor]}]
        header = {"format": "gpufarm-baseline", "version": 1, "name": "floor"}
        baseline.write_text(json.dumps({**header, "models": models}))
        return spec, f"--baseline={baseline}"


class Outcome:
    """Of `gpufarm run` on each card."""

    def __init__(self, gpus, *options, points=1, mask=None, status=0, env=None, job=None):
        env = {**gpus.env, **(env or {})}
        if mask is not None:
            env["CUDA_VISIBLE_DEVICES"] = mask
        path = gpus.folder / "results.jsonl"
        command = "run", *(job or link_job(points)), "--spread=each", "-o", path, *options
        self.said = gpufarm(*command, env=env, status=status).stderr
        lines = [json.loads(line) for line in path.read_text().splitlines()] if status != 2 else []
        # A run is given again when it has ended.
        self.runs = list(
            {line["run"]["id"]: line["run"] for line in lines if "run" in line}.values()
        )
        self.devices = [run["device"] for run in self.runs]
        self.uuids = [device["uuid"] for device in self.devices]
        self.results = [line["result"] for line in lines if "result" in line]

    def flags(self):
        return [result["figures"][0].get("flags", []) for result in self.results]
