"""Other people's programs through a farm on this machine's first GPU: what is stored is what they
printed. Needs nvbandwidth on the PATH, an nvbench executable, and Python with Triton."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from checked_farm import Farm, check, private_farm

ROOT = Path(__file__).resolve().parents[2]
TESTCASES = ["host_to_device_memcpy_ce", "device_local_copy"]


def copying_output(command: list[str], copy: Path) -> list[str]:
    return ["bash", "-o", "pipefail", "-c", f'"$0" "$@" | tee -a {copy}', *command]


def documents(copy: Path) -> list[Any]:
    """Each JSON object that starts a line."""
    text = "\n" + copy.read_text()
    starts = [at + 1 for at in range(len(text)) if text.startswith("\n{", at)]
    return [json.JSONDecoder().raw_decode(text, start)[0] for start in starts]


def declare_nvbandwidth(folder: Path) -> Path:
    shipped = (ROOT / "kernels/tools/nvbandwidth.yaml").read_text()
    wrapped = ", ".join(map(json.dumps, copying_output(["nvbandwidth"], folder / "nvbandwidth")))
    declaration = folder / "nvbandwidth.yaml"
    declaration.write_text(shipped.replace("[nvbandwidth", f"[{wrapped}"))
    return declaration


def measure_twice(farm: Farm, entry: dict[str, Any], folder: Path) -> None:
    spec = folder / "spec.json"
    spec.write_text(json.dumps({"experiments": [entry]}))
    for commit in "a", "b":
        job = farm.json("submit", str(spec), f"--tag=commit={commit}", "--wait")
        check(job["state"] == "done", f"job {job['id']} is done: {job['unmeasured'] or entry}")


def check_figures(farm: Farm, benchmark: str, metric: str, printed: list[float]) -> None:
    filters = f"--benchmark={benchmark}", f"--metric={metric}"
    stored = [row["value"] for row in farm.json("results", *filters)]
    check(printed and sorted(stored) == sorted(printed), f"{benchmark}: {stored} for {printed}")
    for question in ["compare", "--by=tag:commit"], ["history"]:
        print(farm.run(*question, *filters))
        check(farm.json(*question, *filters), f"it shows in {question[0]}")


def check_nvbandwidth(farm: Farm, folder: Path) -> None:
    measure_twice(farm, {"tool": "nvbandwidth", "params": {"testcase": TESTCASES}}, folder)
    cases = [one["nvbandwidth"]["testcases"][0] for one in documents(folder / "nvbandwidth")]
    printed = [float(case["bandwidth_matrix"][0][0]) for case in cases]
    check_figures(farm, "nvbandwidth.*", "bandwidth", printed)


def check_nvbench(farm: Farm, folder: Path) -> None:
    shutil.copy(sys.argv[1], folder / "bench")
    command = copying_output(["./bench", "--json", "stdout"], folder / "nvbench")
    entry = {"program": "bench", "command": command, "files": ["bench"], "format": "nvbench"}
    measure_twice(farm, entry, folder)
    printed = [
        float(datum["value"])
        for document in documents(folder / "nvbench")
        for benchmark in document["benchmarks"]
        for state in benchmark["states"]
        for summary in state["summaries"]
        for datum in summary["data"]
        if (summary["tag"], datum["name"]) == ("nv/cold/time/gpu/mean", "value")
    ]
    check_figures(farm, "nvbench.*", "cold/time/gpu/mean", printed)


def check_triton(farm: Farm, folder: Path) -> None:
    shutil.copy(ROOT / "examples/programs/softmax.py", folder)
    command = copying_output(["python3", "softmax.py", "4096"], folder / "triton")
    entry = {"program": "softmax", "command": command, "files": ["softmax.py"], "format": "script"}
    measure_twice(farm, entry, folder)
    printed = [line["value"] for line in documents(folder / "triton")]
    check_figures(farm, "script.softmax", "*", printed)


def main() -> None:
    # A confined program can write outside its own folder only there.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        folder = Path(name)
        with private_farm("--allow-programs", f"--tool={declare_nvbandwidth(folder)}") as farm:
            for part in check_nvbandwidth, check_nvbench, check_triton:
                part(farm, folder)


if __name__ == "__main__":
    main()
