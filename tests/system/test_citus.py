"""Distributing a farm. All but the first need a Citus at $GPUFARM_TEST_SERVER."""

from contextlib import ExitStack

import psycopg2
import pytest

from support.examples import RECORDED
from support.farm import Farm
from support.programs import free_ports, gpufarm
from support.result_files import result, run, store
from support.server import execute

EVERYTHING = "SELECT * FROM measurements ORDER BY id"


@pytest.fixture
def new_plain_farm(given_server, tmp_path):
    """Makes a farm that is not started, on a database that knows nothing of Citus yet."""
    if not (given_server and given_server.workers):
        pytest.skip("it needs Citus")

    def make(name):
        farm = Farm(tmp_path / name)
        farm.use(given_server.create_database())
        stack.callback(farm.remove_data)
        stack.callback(farm.down)
        return farm

    with ExitStack() as stack:
        yield make


def blocks_by_worker(farm):
    return farm.column(
        "SELECT sum(result::bigint)"
        " FROM run_command_on_placements('farm.blocks', 'SELECT count(*) FROM %s')"
        " GROUP BY nodename, nodeport"
    )


def test_without_citus_it_says_what_is_missing(given_server, bare_farm):
    if given_server and given_server.workers:
        pytest.skip("it needs plain PostgreSQL")
    with pytest.raises(psycopg2.Error, match="lacks the extension citus"):
        bare_farm.sql("CALL farm.distribute()")


def test_a_farm_keeps_its_figures_through_distributing_upgrading_and_recovering(
    new_plain_farm, tmp_path
):
    farm = new_plain_farm("farm")
    farm.up("--no-agent")
    farm.cli("import", *RECORDED)
    store(farm, *(line for n in range(8) for line in (run(f"SCRIPTED-{n}"), result())))
    farm.sql("CREATE VIEW mine AS SELECT id, value FROM measurements")
    before, verdict = farm.sql(EVERYTHING), farm.json("compare", "--by=model")

    farm.database.add_workers()
    for _ in range(2):
        farm.database.distribute()
    assert len(blocks_by_worker(farm)) > 1 and all(blocks_by_worker(farm))
    assert farm.sql(EVERYTHING) == before and farm.json("compare", "--by=model") == verdict
    assert execute(farm.env["GPUFARM_READER_URL"], "SELECT count(*) FROM measurements") == [
        (len(before),)
    ]

    farm.sql("UPDATE farm.definitions SET digest = 'other' WHERE name = 'farm.standing'")
    upgraded = farm.start_coordinator(*free_ports(2))
    upgraded.wait_for_log("API on")
    assert "defined the functions" in upgraded.log and "warning" not in upgraded.log
    assert farm.json("compare", "--by=model") == verdict
    assert store(farm, run("SCRIPTED-0", day=-400), result(day=-400)) == (1, 0)
    assert farm.count("mine") == len(before) + 1

    farm.cli("backup", tmp_path / "farm.dump")
    again = new_plain_farm("again")
    env = {"GPUFARM_DATABASE_URL": again.database.url()}
    gpufarm("recover", tmp_path / "farm.dump", "--keep-access", env=env)
    again.up("--no-agent")
    assert again.count("pg_extension WHERE extname LIKE 'citus%'") == 0
    assert again.sql(EVERYTHING) == farm.sql(EVERYTHING)
    again.database.add_workers()
    again.database.distribute()
    assert again.json("compare", "--by=model") == farm.json("compare", "--by=model")
