"""Questions about now take a short cut through farm.latest. It must change no answer."""

import random
from contextlib import closing

import pytest

from support.histories import Cards
from support.programs import wait_until
from support.result_files import file_of, result, run, store

DEVICES, DAYS, SIZES = 14, 9, (1, 2, 3)
TABLES = "farm.latest", "farm.latest_gaps"


def both_ways(farm, question):
    status, short = farm.http("GET", f"/api/v1/{question}")
    assert status == 200
    assert farm.http("GET", f"/api/v1/{question}&since=2000-01-01")[1] == short
    return short


def random_run(chance, device, day, moving):
    cards = Cards()
    cards.random = chance
    model, arch = [("Scripted A", "sm_80"), ("Scripted B", "sm_90")][device % 2]
    host = f"h{device // 4}" if device != moving else f"h{day % 2}"
    cards.run(device, day, model, host=host, arch=arch, driver=str(day // 5))
    if device < 2:
        cards.recorded()
    for size in SIZES:
        fate = chance.choices(["measured", "failed", "unsupported", "skipped"], [12, 1, 1, 2])[0]
        if fate == "measured":
            flags = chance.choices([[], ["noisy"], ["throttled"], ["tenant"]], [9, 1, 1, 2])[0]
            value = 100 * size * (1 + device % 2) * (0.7 if device == 5 else 1)
            cards.figure("made.up", value, {"size": size}, {"sm_clock_mhz": day}, flags=flags)
        elif fate != "skipped":
            cards.no_figure("made.up", fate, f"on day {day}", {"size": size})
    return cards.lines


@pytest.fixture(scope="module", params=[1, 2, 3])
def farm(new_module_farm, request):
    """Its runs arrive in any order, and some are excluded and restored in between."""
    chance, farm = random.Random(request.param), new_module_farm("--no-agent")
    runs = [
        random_run(chance, device, day, moving=3 if request.param == 3 else None)
        for device in range(DEVICES)
        for day in chance.sample(range(1, DAYS + 1), chance.randint(1, DAYS))
    ]
    chance.shuffle(runs)
    for part in range(4):
        store(farm, *(line for lines in runs[part::4] for line in lines))
        stored = farm.column("SELECT run::text FROM runs ORDER BY device, time")
        excluded = chance.sample(stored, 4)
        farm.cli("exclude", *excluded, "--reason=by chance")
        farm.cli("restore", *excluded[:2])
    return farm


def test_the_tables_hold_what_a_rebuild_gives(farm):
    def contents():
        return [farm.column(f"SELECT t::text FROM {table} t ORDER BY 1") for table in TABLES]

    kept_up = contents()
    farm.sql(
        f"TRUNCATE {', '.join(TABLES)};"
        "SELECT farm.rebuild_latest(id, ARRAY(SELECT id FROM farm.points)) FROM farm.subjects"
    )
    assert all(kept_up) and contents() == kept_up


@pytest.mark.parametrize(
    "question",
    [
        "compare?by=model&runs=5",
        "compare?by=arch&runs=2&benchmark=made.up&param=size=2",
        "compare?by=device&runs=1&model=Scripted%20B",
        "compare?by=model&runs=5&benchmark=made.up&baseline=*A&fail_on_regression=3%25",
        "compare?by=host&runs=5&model=Scripted%20A",
        "compare?by=host&runs=5",
        "compare?by=model&runs=5&host=h1&host=h2&host=h9",
        "report?host=h1",
        "outliers?runs=1",
        "outliers?runs=3",
    ],
)
def test_the_long_way_gives_the_same_answer(farm, question):
    answer = both_ways(farm, question)
    assert answer.get("rows") or not question.startswith("compare")


def test_a_tenant_spoils_only_the_metrics_that_its_result_had(bare_farm):
    cards = Cards()
    cards.run(0, day=1).figure("made.up", 1, {"size": 1}, flags=["tenant"])
    cards.run(0, day=2).figure("made.up", 1, {"size": 1})
    cards.figure("made.up", 1, {"size": 2}, metric="other")
    cards.run(1, model="Scripted B").figure("made.up", 1, {"size": 1}, flags=["tenant"])
    store(bare_farm, *cards.lines)
    rows = both_ways(bare_farm, "compare?runs=1&model=*A")["rows"]
    assert [row["verdict"] for row in rows] == ["baseline", "baseline"]
    assert both_ways(bare_farm, "compare?runs=1&metric=other")["baseline"] == "Scripted A"


def test_an_example_that_failed_where_the_farm_has_nothing(bare_farm):
    cards = Cards()
    cards.run(0).figure("made.up", 1, {"size": 1})
    cards.run(1).recorded().no_figure("made.up", "failed", "it broke", {"size": 2})
    store(bare_farm, *cards.lines)
    [row] = both_ways(bare_farm, "compare?runs=1&benchmark=made.up&param=size=2")["rows"]
    assert row["verdict"] == "missing"


def test_a_run_that_names_no_architecture_is_given_none(bare_farm):
    cards = Cards()
    cards.run(0, day=1, arch="sm_90").figure("made.up", 1)
    cards.run(0, day=2).figure("made.up", 2)
    store(bare_farm, *cards.lines)
    for question in "compare?runs=1&by=arch", "compare?runs=1&arch=sm_90":
        [row] = both_ways(bare_farm, question)["rows"]
        assert row["value"] < 1.5


def test_hosts_with_numbers_for_names_come_in_order(bare_farm):
    cards = Cards()
    for number in 8, 9, 10:
        cards.run(number, host=str(number)).figure("made.up", 1)
    store(bare_farm, *cards.lines)
    rows = both_ways(bare_farm, "compare?runs=1&by=host")["rows"]
    assert [row["group"] for row in rows] == ["8", "9", "10"]


def test_a_run_that_is_excluded_while_it_grows_leaves_no_figure(bare_farm):
    farm, growing = bare_farm, run()
    store(farm, growing, result(params={"size": 1}))
    with farm.stalled("INSERT ON farm.figures"):
        more = farm.send("POST", "/api/v1/import", file_of(growing, result(params={"size": 2})))
        wait_until(farm.blocked, "the results are on their way in")
        admin = farm.start("gpufarm", "exclude", growing["run"]["id"], "--reason=a bad fan")
        wait_until(lambda: farm.blocked() == 2, "the admin is at it")
    with closing(more):
        assert more.getresponse().status == 200 and admin.exit_status() == 0
    assert (farm.count("farm.figures"), farm.count("farm.latest")) == (2, 0)
