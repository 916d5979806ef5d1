"""What a released gpufarm stored opens whole. tests/released has the farms."""

import re
import signal
from contextlib import closing

import psycopg2
import pytest

from support.farm import Farm
from support.programs import ROOT, gpufarm, run, wait_until
from support.released import assert_holds, snapshot, unpack, without_restrict
from support.scripted_rig import gpu, sizes_in_kib

ARCHIVES = sorted((ROOT / "tests/released").glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.split(".")[0])
def saved(request, tmp_path):
    return unpack(request.param, tmp_path / "saved")


@pytest.fixture
def farm(bare_farm, saved):
    """Its database is the released one, which no coordinator has opened yet."""
    bare_farm.kill("coordinator", signal.SIGTERM)
    bare_farm.sql("CREATE ROLE analyst")
    bare_farm.sql("CREATE DATABASE released")
    for name in "GPUFARM_DATABASE_URL", "GPUFARM_READER_URL":
        bare_farm.env[name] = bare_farm.env[name].replace("/postgres?", "/released?")
    bare_farm.env["GPUFARM_TOKEN"] = (saved / "api-token").read_text().strip()
    script = without_restrict((saved / "database.sql").read_text())
    run("psql", bare_farm.env["GPUFARM_DATABASE_URL"], "-X1vON_ERROR_STOP=1", "-f-", input=script)
    return bare_farm


def upgrade(farm):
    farm.start_coordinator(farm.port("api"), farm.port("agents")).wait_for_log("API on")


def test_every_view_keeps_its_rows_and_its_readers(farm):
    before = snapshot(farm)
    assert set(before) >= {"measurements", "runs", "unmeasured", "sources", "series", "devices"}
    assert set(before) >= {"best", "job_states"}
    upgrade(farm)
    assert_holds(farm, before)
    del before["job_states"]  # on a private view, which is not for the reader
    with closing(psycopg2.connect(farm.env["GPUFARM_READER_URL"])) as reader:
        for _, query, rows in before.values():
            cursor = reader.cursor()
            cursor.execute(query)
            assert [row for row, in cursor] == rows
    assert farm.column("SET ROLE analyst; SELECT count(*) FROM runs, best")[0] > 0


def test_jobs_schedules_tokens_and_verdicts_are_there(farm, saved):
    upgrade(farm)
    states = [job["state"] for job in reversed(farm.json("jobs"))]
    assert states[:5] == ["done", "done", "failed", "done", "queued"]
    assert [schedule["name"] for schedule in farm.json("schedule", "list")] == ["nightly"]
    standings = {token["name"]: token["state"] for token in farm.json("token", "list")}
    assert (standings["ci"], standings["gone"]) == ("valid", "revoked")
    assert [run["excluded"] for run in farm.json("runs", "--excluded")] == ["a loose cable"]
    assert farm.json("compare", "--benchmark=made.up")
    assert "stays drained (awaits a new fan)" in farm.cli("resume", "rig").stderr
    [counts] = farm.json("import", saved / "export.jsonl")
    assert (counts["added"], counts["already_known"], counts["differing"]) == (0, 24, 0)


# Selector, reason, and the devices that were left with it. Each host has a CPU and two cards.
DRAINS = [
    ("--device=GPU-a1", "loud fan", {"GPU-a1"}),
    ("b", "bad DIMM", {"CPU-b", "GPU-b0", "GPU-b1"}),
    ("c d", "power work", {"CPU-c", "GPU-c0", "GPU-c1", "CPU-d", "GPU-d0", "GPU-d1"}),
    ("e f --kind=gpu", "new driver", {"GPU-e0", "GPU-e1", "GPU-f0", "GPU-f1"}),
    ("g", "new cables", {"CPU-g", "GPU-g0"}),
    ("--device=GPU-g1", "hot memory", {"GPU-g1"}),
]


def test_drains_keep_their_reasons_and_end_by_the_selectors_that_made_them(farm):
    farm.sql(
        "UPDATE farm.devices SET drained_since = NULL, drain_reason = NULL;"
        "WITH added AS ("
        "    INSERT INTO farm.agents (public_key, join_token_id, host)"
        "    SELECT host, (SELECT min(join_token_id) FROM farm.agents), host"
        "    FROM unnest('{a,b,c,d,e,f,g}'::text[]) host RETURNING id, host)"
        " INSERT INTO farm.devices (uuid, kind, model, properties, agent_id)"
        " SELECT replace(name, '#', host), kind, kind, '{}', id FROM added,"
        "    (VALUES ('CPU-#', 'host'), ('GPU-#0', 'gpu'), ('GPU-#1', 'gpu')) device (name, kind)"
    )
    expected = {uuid: reason for _, reason, uuids in DRAINS for uuid in uuids}
    drain = "UPDATE farm.devices SET drained_since = now(), drain_reason = %s WHERE uuid = %s"
    for uuid, reason in expected.items():
        farm.sql(drain, reason, uuid)
    upgrade(farm)

    def reasons():
        return {row["device"]: row["reason"] for row in farm.json("devices") if row["reason"]}

    assert reasons() == expected
    for selector, _, uuids in DRAINS:
        farm.cli("resume", *selector.split())
        expected = {uuid: reason for uuid, reason in expected.items() if uuid not in uuids}
        assert reasons() == expected, selector


def test_the_spool_is_delivered(farm, saved, new_rig):
    upgrade(farm)
    assert farm.count("measurements WHERE job = 6") == 0
    farm.cli("drain", "--device=SCRIPTED-0", "--reason=so that it measures nothing new")
    state = saved / "agent-rig"
    options = f"--state-dir={state}", f"--join-token-file={saved}/join-token"
    farm.start_agent("rig", *options, env=new_rig(gpu()).env)
    wait_until(lambda: not list((state / "spool").iterdir()), "the spool is empty")
    assert not list((state / "rejected").iterdir())
    delivered = farm.column("SELECT params FROM measurements WHERE job = 6 ORDER BY time")
    assert sizes_in_kib(delivered) == [1, 2, 3]
    assert farm.count("farm.agents") == 1


def test_the_schema_becomes_that_of_a_new_farm(farm):
    def schema(url):
        months = "--exclude-table=farm.(blocks|samples)_[0-9]*"
        dump = run("pg_dump", "--schema-only", "--no-owner", months, url).stdout
        # PostgreSQL flattens (a AND b) AND c when it reads a dump.
        return sorted(re.sub(r"[()]", "", without_restrict(dump)).split("\n\n\n"))

    upgrade(farm)
    farm.sql("DROP VIEW best, job_states; DROP OWNED BY analyst")
    url = farm.env["GPUFARM_DATABASE_URL"]
    assert schema(url) == schema(url.replace("/released?", "/postgres?"))


def test_its_backup_is_recovered(farm, saved, tmp_path):
    before, recovered = snapshot(farm), Farm(tmp_path / "recovered")
    gpufarm("recover", saved / "backup.dump", "--dir", recovered.dir)
    try:
        recovered.up("--no-agent")
        assert_holds(recovered, before)
    finally:
        recovered.down()


def misdate(farm, runs, by, since="-infinity"):
    """As the released coordinator would have stored them from a host with a wrong clock."""
    ids = farm.column(f"SELECT id FROM farm.runs WHERE {runs}")
    for table, key in ("runs", "id"), ("results", "run_id"), ("figures", "run_id"):
        moved = f"{key} = ANY (%s) AND time >= %s"
        farm.sql(f"UPDATE farm.{table} SET time = time + %s WHERE {moved}", by, ids, since)


def assert_export_imports(farm, new_farm):
    [counts] = new_farm("--no-agent").json("import", "-", input=farm.cli("export").stdout)
    assert counts["added"] == farm.count("measurements")


def test_agents_results_from_wrong_clocks_get_their_order_back(farm, new_farm):
    in_order = (
        "SELECT (id, value, flags, sm_clock_mhz, facts)::text FROM measurements"
        " WHERE job IS NOT NULL ORDER BY time, id"
    )
    before = farm.column(in_order)
    [second] = farm.column(
        "SELECT time FROM measurements WHERE job = 2 ORDER BY 1 OFFSET 1 LIMIT 1"
    )
    misdate(farm, "job_id = 1", "100 years")
    misdate(farm, "job_id = 2", "100 years", since=second)
    misdate(farm, "job_id = 3", "-1 year")
    misdate(farm, "job_id = 4", "2 minutes")
    upgrade(farm)
    assert sorted(farm.column(in_order)) == sorted(before)
    jobs = farm.column("SELECT job FROM measurements WHERE job IS NOT NULL ORDER BY time")
    assert jobs == sorted(jobs)
    assert not farm.sql(
        "SELECT FROM farm.figures x JOIN farm.runs r ON r.id = x.run_id"
        " JOIN farm.attempts a ON a.id = r.attempt_id"
        " WHERE x.time NOT BETWEEN a.started_at AND a.ended_at"
    )
    [correction_s] = farm.column("SELECT clock_correction_s FROM runs WHERE job = 4")
    assert -150 < correction_s <= -120
    assert_export_imports(farm, new_farm)


def test_imports_from_the_future_are_kept_out_of_verdicts(farm, new_farm):
    figures = farm.count("measurements")
    misdate(farm, "host = 'old-0' AND time < '2026-03-04'", "100 years")
    upgrade(farm)
    assert farm.count("measurements WHERE time <= now()") == figures
    reasons = farm.column("SELECT excluded FROM runs WHERE host = 'old-0' ORDER BY time")
    assert reasons == [None] * 4 + [
        f"imported with a date in the future, 2126-03-0{day}T00:00:00Z" for day in (1, 2, 3)
    ]
    [latest] = farm.json("compare", "--host=old-0", "--runs=1")
    assert [pytest.approx(latest["value"], 1e-5)] == farm.column(
        "SELECT value FROM measurements WHERE host = 'old-0' AND time::date = '2026-03-07'"
    )
    assert_export_imports(farm, new_farm)
