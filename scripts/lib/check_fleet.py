"""A farm on this machine's first GPU: at a deadline, beside another process, and idle."""

import ctypes
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from checked_farm import SHORT_JOB, Farm, check, private_farm

LONG_JOB = "latency.global", "--param=footprint=512MiB..1GiB+1MiB"


def be_a_tenant() -> None:
    """Holds a context and some memory until standard input ends."""
    cuda, context, memory = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
    failed = (
        cuda.cuInit(0)
        or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        or cuda.cuCtxSetCurrent(context)
        or cuda.cuMemAlloc_v2(ctypes.byref(memory), ctypes.c_size_t(1 << 30))
    )
    print(failed, flush=True)
    sys.stdin.read()


@contextmanager
def tenant() -> Iterator[None]:
    command = [sys.executable, __file__, "tenant"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        check(process.stdout and process.stdout.readline() == b"0\n", "a tenant has the GPU")
        yield


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not (held := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    check(held, what)


def gpu_processes() -> int:
    command = ["nvidia-smi", "--query-compute-apps=pid", "--format=csv,noheader"]
    return len(subprocess.check_output(command).splitlines())


def check_limits(farm: Farm) -> None:
    before = farm.figures()
    for limit in "deadline", "timeout":
        start = time.monotonic()
        job = farm.json("submit", *LONG_JOB, f"--{limit}=3s", "--wait")
        took = time.monotonic() - start
        check(
            job["measured"] and job["missing"] and limit in job["tasks"][0]["error"],
            f"a {limit} of 3 s stops a task after {took:.1f} s and {job['measured']} points",
        )
        farm.check_as_before(before)


def check_busy_gpu(farm: Farm) -> None:
    wait_until(lambda: gpu_processes() == 0, "the last job's runner has left")
    with tenant():
        job = farm.json("submit", "-", "--patience=5s", spec=SHORT_JOB)
        counts = [gpu_processes()]
        while not farm.json("jobs")[0]["ended"]:
            counts.append(gpu_processes())
        [device, *_] = farm.json("devices", "--kind=gpu")
        check(device["state"] == "occupied", f"it is {device['state']}: {device['reason']}")
        check(not farm.results(job), "the job gives up, with nothing measured")
        check(len(set(counts)) == 1, f"{len(counts)} looks at nvidia-smi show {Counter(counts)}")
    job = farm.json("retry", str(job["id"]), "--failed", "--wait")
    check(job["state"] == "done" and not job["beside_tenant"], "once it is free, a retry is done")


def check_arriving_tenant(farm: Farm) -> None:
    job = farm.json("submit", *LONG_JOB)
    wait_until(lambda: farm.results(job), "a long task is under way")
    with tenant():
        wait_until(lambda: farm.json("devices", "--kind=gpu")[0]["reason"], "it gives way")
        flags = [row["flags"] for row in farm.results(job) if row["metric"] == "cycles"]
        flagged = [place for place, some in enumerate(flags, 1) if "tenant" in some]
        check(flagged == [len(flags)], f"of {len(flags)} points, number {flagged} is flagged")
    wait_until(lambda: farm.json("jobs")[0]["measured"] > len(flags), "it goes on afterwards")
    farm.run("cancel", str(job["id"]))
    wait_until(lambda: farm.json("devices", "--kind=gpu")[0]["state"] == "idle", "cancel stops it")


def main() -> None:
    with private_farm() as farm:
        check_limits(farm)
        check_busy_gpu(farm)
        check_arriving_tenant(farm)
        job = farm.json("submit", "full", "--kind=gpu", "--wait")
        check(job["state"] == "done" and not job["beside_tenant"], "alone, nothing is flagged")
        wait_until(lambda: gpu_processes() == 0, "an idle agent shows no process in nvidia-smi")


if __name__ == "__main__":
    if sys.argv[1:] == ["tenant"]:
        be_a_tenant()
    else:
        main()
