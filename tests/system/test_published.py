"""The shipped table of published figures: marked wherever it shows, and in no verdict."""

import csv
import os
import re
import subprocess

import pytest

from support.programs import BIN, ROOT, gpufarm
from support.reports import H100, answers
from support.result_files import file_of, result, run

TABLE = ROOT / "examples/published.csv"
ROWS = list(csv.DictReader(TABLE.read_text().splitlines()))
ASKED = "--benchmark", "published.levels"


@pytest.fixture(scope="module")
def farm(new_module_farm):
    farm = new_module_farm("--no-agent")
    farm.cli("import", TABLE)
    return farm


def test_each_row_has_its_flag_source_and_method_in_sql(farm):
    rows = farm.sql("SELECT flags, tags FROM measurements")
    assert len(rows) == len(ROWS)
    for row in rows:
        assert row["flags"] == ["published"] and set(row["tags"]) == {"source", "file", "method"}


def test_they_are_marked_in_listings_and_comparisons(farm):
    for command in "results", "history", "compare":
        assert re.search(r"published(?!\.)", farm.cli(command, *ASKED).stdout), command
        rows = [row for row in farm.json(command, *ASKED) if row["value"] is not None]
        assert len(rows) == len(ROWS) and all(row["flags"] == ["published"] for row in rows)
    assert all(model["published"] for model in farm.http("GET", "/api/v1/facets")[1]["models"])


def test_the_report_gives_each_figure_from_the_oldest_architecture_on(farm):
    report = farm.json("report")
    archs = [int(subject["arch"][3:]) for subject in report["subjects"]]
    assert archs == sorted(archs) and {70, 75, 80, 89, 90, 100, 120} <= set(archs)
    assert {subject["method"] for subject in report["subjects"]} == {"published"}
    found = report["questions"][0]["answers"]
    assert all("Source: github.com/" in one["method"] for one in found)
    assert {
        (one["subject"], f"level={cite['params']['level']}", cite["metric"], cite["value"])
        for one in found
        for cite in one["cites"]
    } == {(f"{r['model']} (published)", r["params"], r["metric"], int(r["value"])) for r in ROWS}


def test_the_readme_shows_what_quickstart_ends_on(farm):
    script = (ROOT / "scripts/quickstart").read_text()
    last_step = script.rpartition("\nstep ")[2].partition("\n")[2]
    env = {"PATH": f"{BIN}:{os.environ['PATH']}", "GPUFARM_DIR": str(farm.dir)}
    command = "bash", "-e", "-o", "pipefail", "-c", last_step
    printed = subprocess.check_output(command, env={**os.environ, **env}, text=True)
    [shown] = re.findall(r"```\n(Evidence.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert re.sub(" +\n", "\n", printed).strip() == shown.strip()


def test_they_change_no_verdict_on_a_card_of_the_same_model(bare_farm):
    def verdicts():
        asked = [
            ("check",),
            ("outliers", "--fail-on-any"),
            ("changes", "--fail-on-any"),
            ("compare",),
            ("compare", "--by", "arch"),
        ]
        done = [bare_farm.cli(*one, "--format", "json", status=None) for one in asked]
        return [(one.returncode, one.stdout) for one in done], answers(bare_farm.json("report"))

    bare_farm.cli("import", H100)
    before = verdicts()
    bare_farm.cli(
        "import", "-", input=TABLE.read_text().replace("H100 SXM", "NVIDIA H100 80GB HBM3")
    )
    assert verdicts() == before
    bare_farm.cli("baseline", "create", "mine")
    assert "published" not in bare_farm.cli("baseline", "export", "mine").stdout


def rack_with_a_loss(benchmark, flags):
    """Eight cards over twelve days, of which the first halves its rate on the seventh."""
    lines = []
    for day in range(1, 13):
        for card in range(8):
            value = (50 if card == 0 and day > 6 else 100) + 0.01 * ((card + day) % 5)
            lines.append(run(f"SCRIPTED-{card}", day=day, host=f"h{card}"))
            lines.append(result(value, day=day, benchmark=benchmark, flags=flags))
    return lines


@pytest.mark.parametrize(
    "gate",
    [
        ("outliers", "--fail-on-any"),
        ("changes", "--fail-on-any"),
        ("compare", "--by", "host", "--baseline", "h1", "--fail-on-regression", "3%"),
    ],
    ids=lambda gate: gate[0],
)
def test_what_trips_a_gate_if_measured_is_not_judged_if_published(gate):
    gpufarm(*gate, "-", input=file_of(*rack_with_a_loss("made.up", [])), status=3)
    published = file_of(*rack_with_a_loss("published.levels", ["published"]))
    done = gpufarm(*gate, "-", *ASKED, input=published, status=1)
    assert "Left out 96 figures as published" in done.stderr


@pytest.mark.parametrize(
    "benchmark, flags", [("latency.mine", ["published"]), ("published.levels", [])]
)
def test_the_flag_and_the_name_go_together(farm, benchmark, flags):
    file = file_of(run(), result(benchmark=benchmark, flags=flags))
    assert "go together" in farm.cli("import", "-", input=file, status=2).stderr
