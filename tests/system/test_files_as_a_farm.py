"""Result files answer as a farm does that holds only them, and need no server."""

import json
import random
import re
import shlex

import pytest

from support.examples import RECORDED
from support.histories import Cards
from support.programs import gpufarm
from support.reports import without_cite_ids
from support.result_files import file_of

DEVICES, DAYS, SIZES = 14, 14, (1, 2, 3)
SLOW_CARD, MOVING_CARD, NEW_DRIVER_DAY = 5, 3, 8


def add_points(cards, chance, device, day):
    for size in SIZES:
        fate = chance.choices(["measured", "failed", "unsupported", "skipped"], [30, 1, 1, 1])[0]
        version = "2" if size == 3 and day > 11 else "1"
        if fate in ("failed", "unsupported"):
            cards.no_figure("made.up", fate, f"on day {day}", {"size": size})
        if fate != "measured":
            continue
        flags = chance.choices([[], ["noisy"], ["throttled"], ["tenant"]], [20, 1, 1, 1])[0]
        value = 100 * size * (1 + device % 2) * (0.7 if device == SLOW_CARD else 1)
        value *= 0.9 if day >= NEW_DRIVER_DAY and size == 1 else 1
        clocks = {"sm_clock_mhz": 1400.1 if device == SLOW_CARD else 1980.3}
        cards.figure("made.up", value, {"size": size}, clocks, flags=flags, version=version)
        [figure] = cards.lines[-1]["result"]["figures"]
        other = {"metric": "delay", "unit": "ns", "better": "lower", "value": 1e4 / figure["value"]}
        cards.lines[-1]["result"]["figures"].append({**figure, **other})


def random_run(chance, device, day):
    cards = Cards()
    cards.random = chance
    model, arch = [("Scripted A", "sm_80"), ("Scripted B", "sm_90")][device % 2]
    cards.run(
        device,
        day,
        model,
        host=f"h{day % 2 if device == MOVING_CARD else device // 4}",
        toolkit=f"12.{day // 6}",
        arch=None if device == 6 else arch,
        driver="550.1" if day < NEW_DRIVER_DAY else "580.2",
        properties={"vbios": f"96.0{day // 10}", "pci": f"0000:{device:02}:00.0"},
    )
    if day > 2:
        commit = "3f2a" if day < NEW_DRIVER_DAY else "9C1E"
        by = "ci" if (device + day) % 3 else "a.b (c)"
        cards.lines[0]["run"]["tags"] = {"commit": commit, "by": by}
    if device != 7:
        cards.lines[0]["run"]["labels"] = {"rack": str(device // 5 + (day > 10))}
    if device < 2:
        cards.recorded()
    if chance.random() < 0.03:
        cards.lines[0]["run"]["excluded"] = chance.choice(["a bad fan", "a loose cable"])
    add_points(cards, chance, device, day)
    return cards.lines


@pytest.fixture(scope="module", params=[1, 2, 3])
def both(new_module_farm, tmp_path_factory, request):
    """A farm, and the files that it imported. They are in no order, and overlap."""
    chance = random.Random(request.param)
    runs = [random_run(chance, card, day) for card in range(DEVICES) for day in range(1, DAYS + 1)]
    chance.shuffle(runs)
    folder = tmp_path_factory.mktemp("files")
    paths = [folder / f"{part}.jsonl" for part in range(3)]
    for part, path in enumerate(paths):
        path.write_text(file_of(*(line for lines in runs[part::3] + runs[:5] for line in lines)))
    farm = new_module_farm("--no-agent")
    farm.cli("import", *paths)
    return farm, paths


def without_ids(rows):
    return [{**row, "id": None} if "id" in row else row for row in rows]


QUESTIONS = {
    "compare": 0,
    "compare --runs 1 --baseline '*B'": 0,
    "compare --by arch --runs 2": 0,
    "compare --by host --host 'h[1-2]' --host nowhere": 0,
    "compare --by device --model '*b' --benchmark made.up --param size=1,2": 0,
    "compare --by driver --fail-on-regression 3%": 3,
    "compare --by toolkit --metric delay": 0,
    "compare --by vbios": 0,
    "compare --vbios 96.00": 0,
    "compare --by version": 0,
    "compare --toolkit 12.1 --version 1": 0,
    "history --toolkit 12.0 --toolkit 12.2 --version 1 --device '*-3'": 0,
    "compare --by param:size --baseline 2": 0,
    "compare --since 2026-03-08 --by time --fail-on-regression 3% --strict": 3,
    "compare --by tag:commit --baseline 3f2a --fail-on-regression 3%": 3,
    "compare --by tag:by --tag commit=9c1e --tag commit=none --tag 'by=*'": 0,
    "compare --by label:rack --baseline 1 --runs 2": 0,
    "compare --label rack=0 --label rack=2": 0,
    "outliers --tag 'by=a.b (?)' --label 'rack=*'": 0,
    "changes --tag 'commit=*'": 0,
    "history --device '*-3' --metric rate --tag by=CI": 0,
    "results --label rack=1 --tag commit=3f*": 0,
    "outliers --fail-on-any": 3,
    "outliers --runs 3 --arch sm_90": 0,
    "outliers --driver '550*' --until 2026-03-06": 0,
    "changes --fail-on-any": 3,
    "changes --each --device '*-1?' --min-size 5%": 0,
    "history --device '*-3' --metric rate": 0,
    "history --benchmark made.up --param size=3 --since 2026-03-10": 0,
    "results": 0,
    "results --host h1 --driver 580.2 --limit 50": 0,
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_files_give_the_farms_rows_and_remarks(both, question):
    farm, paths = both
    words, status = [*shlex.split(question), "--format=json"], QUESTIONS[question]
    of_farm, of_files = farm.cli(*words, status=status), gpufarm(*words, *paths, status=status)
    rows = json.loads(of_files.stdout)
    assert rows and rows == without_ids(json.loads(of_farm.stdout))
    assert of_files.stderr == of_farm.stderr


@pytest.mark.parametrize(
    "question",
    [
        "compare --model 'Scripted C'",
        "outliers --vbios 97",
        "results --arch sm_80 --model '*B'",
        "results --tag comit=3f2a",
        "compare --label rack=3 --tag commit=3f2a",
    ],
)
def test_files_say_as_the_farm_does_why_nothing_matches(both, question):
    farm, paths = both
    of_farm, of_files = farm.cli(*shlex.split(question)), gpufarm(*shlex.split(question), *paths)
    assert "No figure matches" in of_files.stderr and of_files.stderr == of_farm.stderr


def test_the_views_count_the_figures_that_verdicts_count(both):
    farm, _ = both
    rule = "FROM measurements WHERE NOT flags && '{tenant,excluded,recorded}'"
    in_sql = farm.sql(f"SELECT device, count(*) AS runs {rule} GROUP BY device")
    in_verdicts = dict.fromkeys((row["device"] for row in in_sql), 0)
    for row in farm.json("compare", "--by=device", "--since=2026-01-01", "--model=*A"):
        in_verdicts[row["group"]] += row["runs"]
    for row in farm.json("compare", "--by=device", "--since=2026-01-01", "--model=*B"):
        in_verdicts[row["group"]] += row["runs"]
    assert in_sql and in_verdicts == {row["device"]: row["runs"] for row in in_sql}


def test_the_report_on_real_cards_is_the_farms(bare_farm):
    bare_farm.cli("import", *RECORDED)
    for by in "model", "device":
        report = json.loads(gpufarm("report", *RECORDED, "--by", by, "--format=json").stdout)
        assert len(report["subjects"]) == 2
        assert report == without_cite_ids(bare_farm.json("report", "--by", by))


def write_runs(path, value, cards=range(3), model="Scripted A", days=(1, 2, 3)):
    made = Cards()
    for card in cards:
        for day in days:
            made.run(card, day, model).figure("made.up", value)
    path.write_text(file_of(*made.lines))
    return path


def by_file(*words, **options):
    return json.loads(gpufarm("compare", "--by=file", "--format=json", *words, **options).stdout)


def test_the_first_file_is_the_baseline_of_the_others(tmp_path):
    before = write_runs(tmp_path / "z.jsonl", 100, days=(4, 5, 6))
    after = write_runs(tmp_path / "a.jsonl", 80)
    rows = by_file(before, after, "--fail-on-regression=3%", status=3)
    assert [(row["group"], row["verdict"]) for row in rows] == [
        (str(before), "baseline"),
        (str(after), "worse"),
    ]
    assert rows[1]["ratio"] == pytest.approx(0.8) and rows[1]["paired"]
    assert by_file(before, after, "--baseline=*a.jsonl")[1]["verdict"] == "better"


def test_files_of_two_models_are_set_against_each_other():
    h100, h200 = by_file(*RECORDED, "--benchmark=bandwidth.dram", "--metric=bandwidth")[:2]
    assert (h100["verdict"], h200["model"]) == ("baseline", None) and h200["ratio"] > 1.4


def test_models_within_a_file_are_not_pooled(tmp_path):
    a = write_runs(tmp_path / "a.jsonl", 100)
    b = write_runs(tmp_path / "b.jsonl", 200, cards=range(3, 6), model="Scripted B")
    mixed = tmp_path / "mixed.jsonl"
    mixed.write_text(a.read_text() + b.read_text())
    rows = by_file(mixed, a)
    assert [(row["model"], row["verdict"], row["ratio"]) for row in rows] == [
        ("Scripted A", "baseline", 1),
        ("Scripted A", "same", 1),
        ("Scripted B", "baseline", 1),
        ("Scripted B", "missing", None),
    ]


@pytest.mark.parametrize("cards", [range(2), range(0)])
def test_a_gate_holds_a_file_that_lacks_cards(tmp_path, cards):
    before = write_runs(tmp_path / "before.jsonl", 100)
    after = write_runs(tmp_path / "after.jsonl", 100, cards)
    assert by_file(before, after, "--fail-on-regression=3%", status=1)[1]["gate"] == "missing"


def test_figures_that_contradict_each_other_are_refused_unless_files_are_apart(tmp_path):
    first, second = write_runs(tmp_path / "1.jsonl", 100), write_runs(tmp_path / "2.jsonl", 50)
    refusal = gpufarm("compare", first, second, status=2).stderr
    assert f"{second}:3: rate of made.up is" in refusal and f"but {first} has" in refusal
    assert by_file(first, second)[1]["ratio"] == pytest.approx(0.5)


def test_a_pipe_and_a_csv_export_are_files_too(tmp_path, bare_farm):
    path = write_runs(tmp_path / "runs.jsonl", 100)
    bare_farm.cli("import", path)
    bare_farm.cli("export", "-o", tmp_path / "runs.csv")
    expected = bare_farm.cli("compare").stdout
    assert "made.up" in expected
    assert gpufarm("compare", "-", input=path.read_text()).stdout == expected
    assert gpufarm("compare", tmp_path / "runs.csv").stdout == expected


def test_what_only_files_or_only_a_farm_have(tmp_path, bare_farm):
    assert "takes result files" in bare_farm.cli("compare", "--by=file", status=2).stderr
    path = write_runs(tmp_path / "runs.jsonl", 100)
    assert (
        "job 4 does not exist"
        in gpufarm("changes", path, "--job=4", "--fail-on-any", status=1).stderr
    )
    assert "the file is empty" in gpufarm("compare", "-", input="", status=2).stderr
    assert "No such file" in gpufarm("outliers", tmp_path / "absent.jsonl", status=2).stderr


@pytest.mark.parametrize("verdict", ["compare", "outliers", "changes", "report"])
def test_a_verdict_says_where_tenants_could_not_be_known(bare_farm, tmp_path, verdict):
    """Only for the figures that it uses: outliers and the report take the newest alone."""
    cards = Cards()
    for card, unknown_day in ("now", 2), ("earlier", 1), ("never", None):
        for day in 1, 2:
            flags = ["tenants_unknown"] if day == unknown_day else []
            cards.run(card, day).figure("made.up", 1, flags=flags)
    (path := tmp_path / "runs.jsonl").write_text(file_of(*cards.lines))
    bare_farm.cli("import", path)
    named = "SCRIPTED-earlier, " * (verdict in ("compare", "changes")) + "SCRIPTED-now."
    for said in bare_farm.cli(verdict, status=None), gpufarm(verdict, path, status=None):
        assert f"could not tell whether other processes were using {named}" in said.stderr


def test_a_filter_on_the_vbios_reaches_past_a_cards_latest_runs(bare_farm):
    cards = Cards()
    for day in range(1, 9):
        vbios, value = ("96.00", 100) if day < 3 else ("96.01", 50)
        cards.run(0, day, properties={"vbios": vbios}).figure("made.up", value, exact=True)
    bare_farm.cli("import", "-", input=file_of(*cards.lines))
    assert [row["value"] for row in bare_farm.json("compare", "--vbios=96.00")] == [100]
    rows = bare_farm.json("compare", "--by=vbios")
    assert [(row["group"], row["ratio"]) for row in rows] == [("96.00", 1), ("96.01", 0.5)]


def test_every_filter_narrows_a_farm_and_files(both):
    farm, paths = both
    options = re.findall(r"--(\w+)=(?:ID|PATTERN) +Only", gpufarm("results", "--help").stdout)
    assert {"job", "model", "vbios"} <= set(options)
    for name in options:
        for command in "results", "compare":
            assert farm.json(command, f"--{name}=999") == [], name
            assert (
                json.loads(gpufarm(command, f"--{name}=999", *paths, "--format=json").stdout) == []
            )


@pytest.mark.parametrize("narrowing", [[], ["--metric=rate", "--metric=bandwidth"]])
def test_no_gate_passes_a_benchmark_that_always_crashed(tmp_path, bare_farm, narrowing):
    paths = []
    for driver, days in ("old", range(1, 7)), ("new", range(7, 13)):
        cards = Cards(noise=0.0001)
        for card in range(5):
            for day in days:
                cards.run(card, day, driver=driver).figure("made.up", 100)
                cards.no_figure("bandwidth.dram", "failed", "it crashed")
        paths.append(tmp_path / f"{driver}.jsonl")
        paths[-1].write_text(file_of(*cards.lines))
    bare_farm.cli("import", *paths)
    for gate in (
        ["compare", "--by=driver", "--fail-on-regression=3%"],
        ["outliers", "--fail-on-any"],
        ["changes", "--fail-on-any"],
    ):
        for ask, files in (bare_farm.cli, []), (gpufarm, paths):
            assert "5 with missing data" in ask(*gate, *files, *narrowing, status=1).stderr
            ask(*gate, *files, "--metric=rate")


def test_an_edited_copy_is_pointed_out(tmp_path):
    lines = Cards().run(0).figure("made.up", 1, exact=True).lines
    (first := tmp_path / "first.jsonl").write_text(file_of(*lines))
    lines[1]["result"]["figures"][0]["value"] = 5
    (edited := tmp_path / "edited.jsonl").write_text(file_of(*lines))
    said = gpufarm("results", first, edited, "--format=json")
    assert [row["value"] for row in json.loads(said.stdout)] == [1]
    assert f"{edited} has other values for 1 of the figures" in said.stderr


@pytest.mark.parametrize("typed", ["1.5e-07", "0.00000015", "15e-8", "1e20"])
def test_a_real_parameter_matches_in_either_notation(tmp_path, bare_farm, typed):
    cards = Cards().run(0)
    for value in 1.5e-7, 1e20, 0.5:
        cards.figure("made.up", 1, {"x": value})
    (path := tmp_path / "reals.jsonl").write_text(file_of(*cards.lines))
    bare_farm.cli("import", path)
    for said in bare_farm.cli, lambda *words: gpufarm(*words, path):
        rows = json.loads(said("results", f"--param=x={typed}", "--format=json").stdout)
        assert [row["params"]["x"] for row in rows] == [float(typed)]
