"""Make-believe cards behind the real CUDA runner, through the library in tests/stand_in."""

import configparser
import uuid

from support.programs import BUILD

MODEL = "Stand-in GPU"


def link_job(points):
    """The arguments for the one benchmark that the stand-in can run."""
    params = "direction=to-device", "memory=pinned", f"size=4KiB..{4 * points}KiB+4KiB"
    return "bandwidth.link", *(f"--param={param}" for param in params)


def device_uuid(prefix, number):
    return f"{prefix}-{uuid.uuid5(uuid.NAMESPACE_OID, f'{prefix}{number}')}"


class StandInGpus:
    """`cards` is in NVML's order, and CUDA's is the reverse.

    The group "driver" takes init_error, cuda_version, nvml_lacks (names of functions) and
    nvml_hides ("own", "others"). A device takes lost, load_error and fault (CUDA errors),
    fault_in_point, tenants, tenants_in_point, displays, throttling and changes (the elements that
    a user's kernel seems to write; nothing runs it).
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
        for number, card in enumerate(self.cards):
            self.set(card, name=MODEL, cuda_name=MODEL, pci=f"0000:{number:02}:00.0")
            self.set(
                card,
                cuda_rank=count - 1 - number,
                power_limit=100 + number,
                temperature=40 + number,
            )

    def set(self, group, **values):
        self.world.read_dict({group: values})
        with open(self.folder / "next", "w") as file:
            self.world.write(file)
        (self.folder / "next").rename(self.folder / "world")

    def cut(self, card, *profiles):
        """CUDA names the slices like their card, as older drivers do."""
        slices = [device_uuid("MIG", f"{card}{number}") for number in range(len(profiles))]
        for one, profile in zip(slices, profiles):
            self.set(one, **{**self.world[card], "card": card, "name": f"{MODEL} MIG {profile}"})
        return slices

    def contexts(self):
        """The device of each context that was made."""
        return (self.folder / "journal").read_text().split()
