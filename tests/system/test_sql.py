"""The SQL views, the role that reads them, and following the record by its ids."""

import re
import sys
from contextlib import closing

import psycopg2
import pytest

from support.programs import ROOT, free_ports, wait_until
from support.programs import run as run_program
from support.result_files import file_of, result, run, store

PAGE = (ROOT / "docs/sql.md").read_text()

# Users' queries depend on these. A column may be added at the end; none may change.
VIEWS = {
    "measurements": """id:int8 time:timestamptz job:int8 run:uuid host device model arch driver
        toolkit benchmark version params:jsonb metric unit value:float8 low:float8 high:float8
        flags:_text better samples:_float4 sm_clock_mhz:float4 memory_clock_mhz:float4
        temperature_c:float4 power_w:float4 throttle_reasons facts:jsonb warning tags:jsonb
        labels:jsonb block_id:int8 block_time:timestamptz""",
    "sources": "kernel_hash entry place:int4 file source",
    "runs": """run:uuid time:timestamptz job:int8 host device kind model arch driver toolkit
        kernel_hash gpufarm_version properties:jsonb recorded:bool excluded
        clock_correction_s:float8 tags:jsonb labels:jsonb readings:jsonb""",
    "unmeasured": """time:timestamptz job:int8 run:uuid host device model arch benchmark version
        params:jsonb status reason""",
    "alerts": """id:int8 device host index:int8 severity state cause summary action evidence:jsonb
        devices:jsonb first_seen:timestamptz last_seen:timestamptz resolved:timestamptz ack_by
        ack_reason ack_until:timestamptz""",
    "series": "benchmark version params:jsonb metric unit better",
    "devices": """device host kind model arch driver state reason online:bool connected:timestamptz
        labels:jsonb properties:jsonb gpufarm_version notes:jsonb index:int8 serial
        underlying_state drained_alone:bool""",
}


@pytest.fixture(scope="module")
def farm(new_module_farm):
    farm = new_module_farm("--no-agent")
    farm.cli("import", ROOT / "examples/recorded/h100.jsonl")
    return farm


def read(url, query):
    with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        connection.autocommit = True
        cursor.execute("SET default_transaction_read_only = off")
        cursor.execute(query)
        return cursor.fetchall()


@pytest.mark.parametrize("view", VIEWS)
def test_the_views_keep_their_documented_columns(farm, view):
    columns = read(
        farm.env["GPUFARM_READER_URL"],
        "SELECT column_name, udt_name FROM information_schema.columns"
        f" WHERE (table_schema, table_name) = ('public', '{view}') ORDER BY ordinal_position",
    )
    assert [":".join(column).removesuffix(":text") for column in columns] == VIEWS[view].split()
    section = PAGE.split(f"### `{view}`")[1].split("\n#")[0]
    documented = " ".join(re.findall(r"^\| `(.*?)`", section, re.M)).split()
    assert sorted(documented) == sorted(name for name, _ in columns)


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM farm.identity",
        "SELECT * FROM farm.tokens",
        "CALL farm.admit_reader('gpufarm_reader')",
        "CREATE TABLE mine ()",
        "CREATE TEMPORARY TABLE mine ()",
        "DROP VIEW measurements",
        "SELECT pg_read_file('pg_hba.conf')",
    ],
)
def test_the_reader_can_do_nothing_else(farm, statement):
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        read(farm.env["GPUFARM_READER_URL"], statement)


def test_the_worked_queries_run(farm):
    queries = re.findall(r"```sql\n(--.*?)```", PAGE, re.S)
    assert len(queries) == 2
    for query in queries:
        psql = run_program("psql", farm.env["GPUFARM_READER_URL"], "-XAtc", query)
        assert "NVIDIA H100" in psql.stdout, query
    [program] = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    printed = run_program(sys.executable, "-c", program, env=farm.env).stdout
    assert "NVIDIA H100" in printed and re.search(r"^4096 +32\.0", printed, re.M)


def test_a_sites_coordinator_needs_no_createrole(farm):
    farm.sql("CREATE ROLE site LOGIN PASSWORD 'a'; CREATE ROLE grafana LOGIN PASSWORD 'b'")
    farm.sql("CREATE DATABASE site OWNER site")
    server = f"127.0.0.1:{farm.port('postgres')}/site"
    owner, grafana = f"postgresql://site:a@{server}", f"postgresql://grafana:b@{server}"
    coordinator = farm.start_coordinator(*free_ports(2), env={"GPUFARM_DATABASE_URL": owner})
    coordinator.wait_for_log("API on")
    query = "SELECT count(*), settled_id() FROM measurements"
    assert read(farm.env["GPUFARM_READER_URL"].replace("/postgres?", "/site?"), query) == [(0, 0)]
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        read(grafana, query)
    [call] = re.findall(r"CALL farm\.admit_reader\('grafana'\)", PAGE)
    run_program("psql", owner, "-Xc", call)
    assert read(grafana, query) == [(0, 0)]


def test_a_follower_misses_no_figure_that_commits_late(farm):
    def follow(after):
        status, page = farm.http("GET", f"/api/v1/results/settled?device=late&after={after}")
        assert status == 200, page
        return page["rows"]

    store(farm, run("late"), result(1))
    [first] = follow(0)
    with farm.stalled(
        "INSERT ON farm.contents", "(SELECT count(*) FROM runs WHERE host = 'slow') > 0"
    ):
        slow = farm.send(
            "POST", "/api/v1/import", file_of(run("late", host="slow"), result(2, day=2))
        )
        wait_until(farm.blocked, "an import has drawn its ids")
        store(farm, run("late"), result(3, day=3))
        assert [row["value"] for row in farm.json("results", "--device", "late")] == [1, 3]
        assert follow(first["id"]) == []
        assert read(farm.env["GPUFARM_READER_URL"], "SELECT settled_id()") == [(first["id"],)]
    with closing(slow):
        assert slow.getresponse().status == 200
    assert [row["value"] for row in follow(first["id"])] == [2, 3]
