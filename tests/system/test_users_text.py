"""What people and agents write stays text: in SQL, on a terminal, in a spreadsheet."""

import csv
import io

from support.result_files import result, run, store
from support.scripted_rig import gpu, sweep

SQL = "'); DROP TABLE farm.jobs CASCADE; -- %s $1 \\ \" &x=1+2"
ESCAPES = "\x1b[2J\x9b1m\r\nforged"


def test_sql_is_stored_and_matched_as_text(new_farm, new_rig):
    model = f"Scripted {SQL}"
    farm = new_farm("--host", SQL, env=new_rig(gpu(model=model)).env)
    farm.cli("submit", *sweep(1), "--name", SQL, "--model", model, "--wait")
    assert farm.json("jobs")[0]["name"] == SQL
    [row] = farm.json("results", "--benchmark", "latency.*", "--host", SQL, "--model", model)
    assert (row["host"], row["model"]) == (SQL, model)


def test_escapes_never_reach_a_terminal(new_farm, new_rig):
    rig = new_rig(gpu(["unsupported"], model=f"Scripted {ESCAPES}"), reason=ESCAPES)
    farm = new_farm("--host", ESCAPES.replace("[", ""), env=rig.env)
    store(farm, run(), result(1, {ESCAPES: ESCAPES}, metric=ESCAPES, unit=ESCAPES))
    shown = [
        farm.up(),
        farm.cli("submit", *sweep(2), "--name", ESCAPES, "--wait"),
        farm.cli("submit", *sweep(2), "--dry-run"),
        farm.cli("run", *sweep(1), env=rig.env),
        farm.cli("job", 1),
        farm.cli(ESCAPES, status=2),
        *map(farm.cli, ("jobs", "devices", "results", "compare")),
    ]
    for text in [done.stdout + done.stderr for done in shown] + [farm.log("agent")]:
        assert r"\x1b[2J\x9b1m\x0d\x0aforged" in text
        assert "\x1b" not in text and "\x9b" not in text and "\nforged" not in text


def test_csv_cells_cannot_become_formulas(bare_farm):
    hosts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "'quoted"]
    plain = 'a,"b";\nc'
    for host in [*hosts, plain]:
        store(bare_farm, run(f"SCRIPTED{host}", host=host), result(-2))
    text = bare_farm.cli("results", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["host"] for row in rows] == [*(f"'{host}" for host in hosts), plain]
    assert {float(row["value"]) for row in rows} == {-2}
