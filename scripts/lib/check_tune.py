"""`gpufarm tune` with a budget, through a farm on this machine's first GPU."""

import json
import tempfile
from pathlib import Path

from checked_farm import check, private_farm

SPEC = Path(__file__).resolve().parents[2] / "tests/gpu/kernels/tuned.yaml"

with private_farm("--allow-kernels") as farm, tempfile.NamedTemporaryFile() as file:
    rows = farm.json("tune", str(SPEC), "--budget=1m", f"--winners={file.name}")
    print(farm.run("tune", "--job=1"))
    first = [row["params"]["LAPS"] for row in rows if row["rank"] == 1]
    check(first == [2, 2], "the fastest right variant wins, tied in both of its blocks")
    check(any(row["dropped"] for row in rows), "slow variants are dropped early")
    unranked = {(row["params"]["LAPS"], row["status"]) for row in json.load(file)["unranked"]}
    check(
        unranked == {(1, "wrong"), (2, "skipped"), (3, "skipped")},
        "the wrong one is barred, and those that do not fit or compile are skipped",
    )
