"""Questions about now take a short cut through farm.latest. It must change no answer."""

import random

import pytest

from support.histories import Cards
from support.result_files import store

DEVICES, DAYS, SIZES = 14, 9, (1, 2, 3)
TABLES = "farm.latest", "farm.latest_gaps"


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
    status, short = farm.http("GET", f"/api/v1/{question}")
    assert status == 200 and (short.get("rows") or not question.startswith("compare"))
    assert farm.http("GET", f"/api/v1/{question}&since=2000-01-01")[1] == short
