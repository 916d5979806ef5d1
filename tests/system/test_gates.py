"""Gates that must not pass: something was not measured, or looks too bad to wave through."""

import re

import pytest

from support.histories import Cards, exclude
from support.result_files import store
from support.scripted_rig import ScriptedRig, gpu, sweep

GATE = ("--fail-on-regression", "3%")
# Each with arguments under which the healthy figures pass.
COMMANDS = [
    ("compare", "--by", "driver", *GATE),
    ("outliers", "--fail-on-any"),
    ("changes", "--fail-on-any"),
]
each_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])


def add_rack(cards):
    """Six cards get a new driver on day 7. Card 0 then fails, and card 1 always has a tenant."""
    for card in range(6):
        for day in range(1, 8):
            driver = "580.2" if day == 7 else "550.1"
            cards.run(f"r{card}", day, host=f"gpu{card:02}", driver=driver)
            cards.figure("rack.fine", 100).no_figure("rack.absent", "unsupported", "no TMA")
            cards.figure("rack.busy", 100, flags=["tenant"] * (card == 1))
            cards.figure("rack.was-busy", 100, flags=["tenant"] * (card == 1 and day < 7))
            cards.figure("rack.all-busy", 100, flags=["tenant"])
            for name, bad_day in ("rack.dying", 7), ("rack.mended", 1):
                if (card, day) == (0, bad_day):
                    cards.no_figure(name, "failed", "Xid 79")
                else:
                    cards.figure(name, 100)
            cards.run(f"x{card}", day, host="bad", driver=driver).figure("rack.excluded", 100)
    cards.run("r0", 8, host="gpu00", driver="580.2").figure("rack.relapsed", 100)
    cards.run("r0", 9, host="gpu00", driver="580.2").no_figure("rack.relapsed", "failed", "Xid 79")
    cards.run("r0", 6, host="gpu00", driver="550.1").figure("rack.relapsed", 100)
    for day, driver, value in (1, "550.1", 100), (2, "580.2", 70):
        cards.run("alone", day, driver=driver).figure("single.runs", value)


@pytest.fixture(scope="module")
def farm(new_module_farm, tmp_path_factory):
    rig = ScriptedRig(tmp_path_factory.mktemp("gates") / "rig", gpu(), gpu())
    farm = new_module_farm(env=rig.env)
    cards = Cards()
    add_rack(cards)
    store(farm, *cards.lines)
    exclude(farm, "bad", "wrong rack")
    return farm


def gate(farm, command, filters, status):
    return farm.cli(*command, *filters.split(), status=status).stderr


@each_command
def test_healthy_figures_pass(farm, command):
    names = "--benchmark rack.fine --benchmark rack.mended --benchmark rack.absent"
    assert "matches" not in gate(farm, command, f"{names} --host GPU[00-05] --host gpu*", 0)


@each_command
@pytest.mark.parametrize("benchmark, card", [("busy", "r1"), ("dying", "r0")])
def test_a_card_that_gives_no_figure_is_named(farm, command, benchmark, card):
    said = gate(farm, command, f"--benchmark rack.{benchmark}", 1)
    assert re.search(rf"Data is missing for gpu\d+ SCRIPTED-{card}\.", said)


@each_command
def test_an_earlier_figure_does_not_cover_for_a_failure(farm, command):
    said = gate(farm, command, "--benchmark rack.fine --benchmark rack.relapsed", 1)
    assert "Data is missing for gpu00 SCRIPTED-r0." in said


def test_a_card_with_no_figure_in_the_baseline_is_missing(farm):
    assert "SCRIPTED-r1" in gate(farm, COMMANDS[0], "--benchmark rack.was-busy", 1)


@each_command
@pytest.mark.parametrize("benchmark", ["rack.all-busy", "rack.excluded"])
def test_figures_that_are_all_left_out_do_not_pass(farm, command, benchmark):
    assert "nothing could be judged" in gate(farm, command, f"--benchmark {benchmark}", 1)
    gate(farm, command, f"--benchmark {benchmark} --benchmark rack.fine", 1)


@each_command
@pytest.mark.parametrize(
    "filters, words",
    [
        ("--benchmark rack.fien", "benchmark 'rack.fien'"),
        ("--metric rate --metric rtae", "metric 'rtae'"),
        ("--model Scripted* --model H10O*", "model 'H10O*'"),
        ("--device *-r? --device SCRIPTED-r9", "device 'SCRIPTED-r9'"),
        ("--driver 5* --driver 600", "driver '600'"),
        ("--host gpu[00-07]", "host 'gpu06', host 'gpu07'."),
        ("--host gpu[00-99]", "and 89 more."),
    ],
)
def test_each_value_of_a_filter_must_match(farm, command, filters, words):
    assert words in gate(farm, command, f"--benchmark rack.fine {filters}", 1)


def test_a_value_that_matches_nothing_is_named_with_no_gate_too(farm):
    assert "host 'gpu06'" in gate(farm, ["outliers"], "--host gpu[00-06]", 0)


def test_a_large_loss_in_a_single_run_does_not_pass(farm):
    said = gate(farm, COMMANDS[0], "--benchmark single.runs", 1)
    assert "1 suspect" in said and "--repeats 3" in said


def submit(farm, *options):
    farm.wait_for_devices(2)
    return farm.json("submit", *sweep(1), "--spread", "each", *options, "--wait")["id"]


def compare_jobs(farm, *jobs, status):
    command = ["compare", "--by", "job", "--baseline", jobs[0], *GATE]
    return gate(farm, command, "".join(f" --job {j}" for j in jobs), status)


def test_a_card_that_is_absent_from_the_new_job_is_missing(farm):
    both, first, second = (submit(farm, "--device", f"SCRIPTED-{n}") for n in "?01")
    assert " SCRIPTED-1.\n" in compare_jobs(farm, both, first, status=1)
    # These have no card in common, so they are about different cards.
    compare_jobs(farm, first, second, status=0)


def test_a_job_whose_runs_are_all_excluded_is_missing(farm):
    jobs = [submit(farm) for _ in range(3)]
    farm.cli("exclude", "--job", jobs[2], "--reason", "a loose cable")
    assert f"job '{jobs[2]}'" in compare_jobs(farm, *jobs, status=1)


def test_a_job_that_has_lost_every_gpu_does_not_pass_on_its_hosts(farm):
    jobs = [submit(farm) for _ in range(2)]
    cards = Cards()
    for day in (1, 2):
        cards.run("cpu", day, model="Scripted CPU", kind="host").figure(
            "host.rate", 100, exact=True
        )
    store(farm, *cards.lines)
    runs = farm.column("SELECT id FROM farm.runs WHERE model = 'Scripted CPU' ORDER BY time")
    farm.sql("UPDATE farm.runs SET job_id = NULL WHERE job_id = %s", jobs[1])
    for run, job in zip(runs, jobs):
        farm.sql("UPDATE farm.runs SET job_id = %s WHERE id = %s", job, run)
    assert "not measured" in compare_jobs(farm, *jobs, status=1)


def test_a_card_that_lacks_series_is_named_and_holds_a_strict_gate(bare_farm):
    cards = Cards()
    for device in range(8):
        cards.run(device).figure("made.up", 100, {"size": 1})
        if device != 3:
            cards.figure("made.up", 100, {"size": 2})
    store(bare_farm, *cards.lines)
    assert "With --strict it would not" in bare_farm.cli("outliers", "--fail-on-any").stderr
    said = bare_farm.cli("outliers", "--fail-on-any", "--strict", status=1).stderr
    assert "lack series that their peers have: h SCRIPTED-3." in said


def test_a_long_table_under_a_gate_shows_what_trips_it(bare_farm):
    cards = Cards()
    for device in range(8):
        for day in 1, 2:
            cards.run(device, day, driver=str(day))
            for size in range(1000, 1060):
                cards.figure("made.up", 80 if (day, size) == (2, 1042) else 100, {"size": size})
    store(bare_farm, *cards.lines)
    done = bare_farm.cli("compare", "--by=driver", "--fail-on-regression=3%", status=3)
    assert "size=1042" in done.stdout and len(done.stdout.splitlines()) == 3
    detail = bare_farm.cli(
        "compare", "--by=driver", "--fail-on-regression=3%", "--detail", status=3
    )
    assert len(detail.stdout.splitlines()) == 3 + 4
    assert "In all: 1 worse, 59 same." in detail.stderr
    assert len(bare_farm.cli("compare", "--by=driver").stdout.splitlines()) > 60
