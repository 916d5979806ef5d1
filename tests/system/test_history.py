"""Looking into the record, and keeping it: history, show, exclusions and pruning."""

import json
import os

import pytest
import zmq

from support.programs import BIN, Background, wait_until
from support.result_files import result, run, store
from support.scripted_agent import OK, ScriptedAgent
from support.scripted_rig import sweep

ESCAPE = "\x1b[2J"


@pytest.fixture(scope="module")
def farm(new_module_farm):
    """Each test keeps to devices of its own."""
    return new_module_farm("--no-agent")


@pytest.fixture
def context():
    context = zmq.Context()
    yield context
    context.destroy(linger=0)


def days(device, values, drivers=None):
    for day, value in enumerate(values, 1):
        yield run(device, day=day, driver=drivers and drivers[day - 1])
        yield result(value, day=day)


def test_history_plots_one_series_and_marks_its_drivers(farm):
    lines = list(days("one", [10, 10, 99, 20, 20], ["550", "550", None, "580", "580"]))
    lines[4]["run"]["excluded"] = "a spike"
    store(farm, *lines[6:], *lines[:6])
    rows = farm.json("history", "--device", "one")
    assert [row["value"] for row in rows] == [10, 10, 99, 20, 20]
    assert [row["previous_driver"] for row in rows] == [None, None, None, "550", None]

    text = farm.cli("history", "--device", "one").stdout
    top, bottom = [line for line in text.splitlines() if "┤" in line]
    [axis] = [line for line in text.splitlines() if "└" in line]
    assert (top.split(), bottom.split()) == (["20.00", "┤", "x", "*", "*"], ["10.00", "┤*", "*"])
    assert axis.count("^") == 1 and axis.index("^") == top.index("*")
    assert "driver 550 to 580" in text and "x 1 figure excluded" in text


def test_history_never_joins_devices_or_series(farm):
    for number in range(5):
        store(farm, *days(f"many-{number}", [1, 1 + number], [f"{ESCAPE}{number}", "9"]))
    rows = farm.json("history", "--device", "many-*")
    assert [row["previous_driver"] for row in rows[::2]] == [None] * 5
    few = farm.cli("history", "--device", "many-0", "--device", "many-1")
    assert few.stdout.count("└") == 2 and ESCAPE not in few.stdout
    many = farm.cli("history", "--device", "many-*")
    assert many.stdout.count("▁█") == 4 and "5 histories match" in many.stderr
    assert "No results" in farm.cli("history", "--device", "none").stderr


def test_show_gives_a_command_that_repeats_the_result(farm, context):
    agent = ScriptedAgent(context, farm, "GPU it's $(odd) `one`")
    farm.cli("submit", "latency.global", "--param", "footprint=1.5MiB", "--device", "GPU it*")
    first = agent.claim()
    assert agent.report(first, end="FINISHED") == OK
    [row] = farm.json("results", "--benchmark", "latency.*", "--device", "GPU it*")
    shown = farm.json("show", row["id"])
    assert row.items() <= shown.items() and shown["command_remark"] is None
    assert f"  {shown['command']}\n" in farm.cli("show", row["id"]).stdout

    env = {**farm.env, "PATH": f"{BIN}:{os.defpath}"}
    shell = Background(farm.dir / "repeat.log", "sh", "-c", shown["command"], env=env)
    [again] = wait_until(lambda: agent.poll(idle=True).assignments, "the command submits")
    assert again.experiment == first.experiment
    assert agent.report(again, end="FINISHED") == OK
    assert shell.exit_status() == 0


def test_show_has_all_that_is_known(farm):
    line = result(2, low=1, high=3, samples=[1, 2.5, 3])
    line["result"].update(facts={"registers": 32, ESCAPE: ESCAPE}, telemetry={"power_w": 312.5})
    store(farm, run("shown", driver="550.1", properties={"ecc": "on"}), line)
    [row] = farm.json("results", "--device", "shown")
    words = " ".join(farm.cli("show", row["id"]).stdout.split())
    for part in ("driver 550.1", "ecc on", "power_w 312.5", "registers 32", "(3) 1 2.5 3", "low 1"):
        assert part in words
    assert ESCAPE not in words and "no benchmark with that name" in words
    assert farm.cli("show", row["id"], "--format", "csv").stdout.count("\n") == 2
    assert "no result 999999" in farm.cli("show", 999999, status=2).stderr
    assert "not a result's id" in farm.cli("show", "../jobs", status=2).stderr


def test_a_run_is_excluded_and_restored(farm):
    lines = list(days("bad", [1, 2, 3]))
    store(farm, *lines)
    rows, reason = farm.json("results", "--device", "bad"), f"fan'; -- {ESCAPE} é&x=1"

    def excluded():
        listed = farm.json("runs", "--excluded", "--device", "bad")
        flagged = [row for row in farm.json("results", "--device", "bad") if row["flags"]]
        assert sorted(row["run"] for row in listed) == sorted(row["run"] for row in flagged)
        return {row["run"]: row["excluded"] for row in listed}

    said = farm.cli("exclude", rows[0]["run"][:8], "--result", rows[1]["id"], "--reason", reason)
    assert "2 runs excluded" in said.stderr and ESCAPE not in said.stdout
    assert excluded() == {rows[0]["run"]: reason, rows[1]["run"]: reason}
    exported = farm.cli("export", "--device", "bad").stdout
    assert json.loads(exported.splitlines()[1])["run"]["excluded"] == reason

    restored = farm.json("restore", rows[0]["run"], rows[2]["run"].upper())
    assert [row["changed"] for row in restored] == [True, False]
    farm.cli("import", "-", input=exported)
    store(farm, *lines)
    assert excluded() == {rows[1]["run"]: reason}
    assert (
        len(farm.json("runs", "--device", "bad", "--metric", "rate", "--since", "2026-03-02")) == 2
    )
    assert farm.json("runs", "--device", "bad", "--metric", "other") == []


def test_an_unclear_exclusion_changes_nothing(farm):
    twins = [run("twins"), run("twins", day=2)]
    for number, twin in enumerate(twins):
        twin["run"]["id"] = f"abcdef01-0000-4000-8000-00000000000{number}"
    store(farm, twins[0], result(), twins[1], result(day=2))
    good, why = twins[0]["run"]["id"], ["--reason", "why"]
    for args, words in [
        ([good], "say why"),
        ([good, "--reason", " "], "say why"),
        ([good, "--reason", "x" * 1001], "1000 bytes"),
        (["--device", "twins", *why], "name either"),
        ([good, "--job", 1, *why], "name either"),
        (["abcdef01", *why], "several runs"),
        ([good, "00000000", *why], "no run 00000000"),
        ([good, "--result", 999999, *why], "no result 999999"),
        (["42", *why], "give --result or --job"),
        (["--job", 99, *why], "no run matches"),
    ]:
        assert words in farm.cli("exclude", *args, status=2).stderr
    assert farm.json("runs", "--excluded", "--device", "twins") == []


def test_a_job_can_be_excluded_but_not_by_its_agent(farm, context):
    agents = [ScriptedAgent(context, farm, f"SCRIPTED-{number}") for number in range(2)]
    job = farm.json("submit", *sweep(1), "--device", "SCRIPTED-*", "--spread", "each")["id"]
    for agent in agents:
        report = agent.compose(agent.claim())
        report.run.excluded, report.run.recorded = "I was slow", True
        assert agent.ask(report=report).status == OK

    def flags():
        return [row["flags"] for row in farm.json("results", "--job", job)]

    assert flags() == [[], []]
    farm.cli("exclude", "--job", job, "--device", "*-1", "--reason", "why")
    assert flags() == [[], ["excluded"]]
    farm.cli("restore", "--job", job)
    assert flags() == [[], []]


def test_prune_drops_old_samples_and_nothing_else(bare_farm):
    farm, metrics = bare_farm, [f"m{number}" for number in range(101)]
    figures = [
        result(2, metric=name, samples=[1, 2, 3])["result"]["figures"][0] for name in metrics
    ]
    lines = [result(params={"n": n}) for n in range(50)] + [result(day=9)]
    for line in lines:
        line["result"]["figures"] = figures
    store(farm, run(), *lines)
    rest = "SELECT md5((to_jsonb(m) - 'samples')::text) FROM m ORDER BY id"
    rest = f"WITH m AS MATERIALIZED (TABLE measurements) {rest}"
    before, old = farm.column(rest), ["prune", "--until", "2026-03-05"]

    assert "--until 90d" in farm.cli("prune", status=2).stderr
    assert farm.http("POST", "/api/v1/prune?until=2026-03-05&dry_run=true")[1]["next"]
    assert farm.cli(*old, "--dry-run").stdout == "Would drop 15150 samples of 5050 figures.\n"
    assert farm.count("measurements WHERE samples IS NULL") == 0
    assert farm.json(*old, "--metric", "m0")[0]["figures"] == 50
    assert farm.json(*old)[0]["figures"] == 5000
    assert farm.count("measurements WHERE samples IS NOT NULL") == len(metrics)
    assert farm.column(rest) == before

    more = [result(day=day, metric="m0") for day in range(-150, 0)]
    for line in more:
        line["result"]["figures"] = [
            {**line["result"]["figures"][0], "metric": name} for name in metrics
        ]
    store(farm, run(), *more)
    assert "more than 20000 figures match" in farm.cli("history", status=2).stderr


def test_series_lists_what_matches_even_if_it_does_not_count(farm):
    gone = run("listed-2", host="h2")
    gone["run"]["excluded"] = "a spike"
    kept = (result(1, {"n": n}, benchmark="listed") for n in (10, 9))
    store(farm, run("listed-1", host="h1"), *kept, gone, result(1, {"n": 11}, benchmark="listed"))
    _, reply = farm.http("GET", "/api/v1/series?benchmark=listed&by=host")
    assert [row["params"]["n"] for row in reply["rows"]] == [9, 10, 11]
    assert (reply["groups"], reply["group_count"]) == (["h1"], 1)
    _, reply = farm.http("GET", "/api/v1/series?benchmark=listed&host=h3")
    assert reply["rows"] == [] and "host 'h3'" in reply["no_match"]


@pytest.mark.parametrize(
    "fit, kept",
    [(22, [*range(10), 100]), (10, [0, 3, 6, 9, 100]), (9, [0, 9, 100]), (1, [0, 9, 100])],
)
def test_a_history_that_does_not_fit_keeps_whole_cards_from_lowest_to_highest(farm, fit, kept):
    def card(value, model):
        for day in 1, 2:
            yield run(f"fit-{fit}-{value * 7 % 101}", model, day)
            yield result(value, day=day, benchmark=f"fit.{fit}")

    store(farm, *(line for value in range(10) for line in card(value, "A")), *card(100, "B"))
    _, reply = farm.http("GET", f"/api/v1/history?benchmark=fit.{fit}&fit={fit}")
    assert sorted(row["value"] for row in reply["rows"]) == sorted(kept * 2)
    assert reply["devices_left_out"] == 11 - len(kept)


def test_runs_and_exports_are_narrowed_by_version_and_toolkit(farm):
    for n in 1, 2:
        made = run("versioned", day=n)
        made["run"]["toolkit"] = f"12.{n}"
        store(farm, made, result(n, day=n, version=f"v{n}"))
    for narrowing in "--version=v2", "--toolkit=12.2":
        filters = "--device=versioned", narrowing
        assert [row["toolkit"] for row in farm.json("runs", *filters)] == ["12.2"]
        exported = map(json.loads, farm.cli("export", *filters).stdout.splitlines())
        assert [line["result"]["version"] for line in exported if "result" in line] == ["v2"]
