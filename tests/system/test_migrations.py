import pytest

from support.programs import ROOT, free_ports

MIGRATIONS = sorted(path.stem for path in (ROOT / "sql/migrations").glob("*.sql"))


def start_on(farm, database):
    url = farm.env["GPUFARM_DATABASE_URL"].replace("/postgres?", f"/{database}?")
    return farm.start_coordinator(*free_ports(2), env={"GPUFARM_DATABASE_URL": url})


def test_coordinators_that_start_at_once_migrate_once(bare_farm):
    bare_farm.sql("CREATE DATABASE fresh")
    coordinators = [start_on(bare_farm, "fresh") for _ in range(4)]
    for coordinator in coordinators:
        coordinator.wait_for_log("API on")
    logs = "".join(coordinator.log for coordinator in coordinators)
    assert {logs.count(f"applied migration {name}") for name in MIGRATIONS} == {1}
    assert [coordinator.stop() for coordinator in coordinators] == [0] * 4


@pytest.mark.parametrize(
    "change, database, words",
    [
        ("INSERT INTO farm.migrations VALUES ('999_new')", "postgres", "newer gpufarm"),
        ("CREATE DATABASE old ENCODING SQL_ASCII TEMPLATE template0", "old", "UTF8"),
        ("SELECT", "absent", '"absent" does not exist'),
    ],
)
def test_an_unfit_database_is_refused(bare_farm, change, database, words):
    bare_farm.sql(change)
    coordinator = start_on(bare_farm, database)
    assert coordinator.exit_status() != 0
    assert words in coordinator.log


def test_a_migration_that_fails_leaves_nothing_behind(bare_farm):
    bare_farm.sql("DROP SCHEMA farm CASCADE; CREATE TABLE measurements ()")
    coordinator = start_on(bare_farm, "postgres")
    assert coordinator.exit_status() == 1
    assert '"measurements" already exists' in coordinator.log
    assert bare_farm.count("pg_namespace WHERE nspname = 'farm'") == 0
