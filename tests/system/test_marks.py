"""Tags and labels: how runs get them, and what filters, groups and files make of them."""

import csv
import io
import json

import pytest

from support.histories import Cards
from support.programs import BIN, gpufarm, wait_until
from support.programs import run as run_program
from support.result_files import file_of, result, run, store
from support.scripted_agent import OK, REJECTED, ScriptedAgent
from support.scripted_rig import gpu, sweep

SPEC = "tags: {commit: 0123, by: ci}\nexperiments: [{benchmark: latency.global}]"


def marked(device=0, day=1, host="h", **marks):
    """The lines of a run with one figure."""
    line = run(f"SCRIPTED-{device}", day=day, host=host)
    line["run"].update(marks)
    return line, result(day=day)


def marks_in(farm):
    return [(row["tags"], row["labels"]) for row in farm.sql("SELECT * FROM runs ORDER BY time")]


def many(count):
    return {f"n{number}": "v" for number in range(count)}


def test_a_farms_run_has_its_jobs_tags_and_its_agents_labels(bare_farm, new_rig):
    farm = bare_farm
    farm.start_agent("h", "--label=rack=7, row = 2", env=new_rig(gpu()).env)
    farm.wait_for_device("idle", "SCRIPTED-0")
    farm.cli("submit", *sweep(1), "--label=rack=7", "--tag=commit=3f2a", "--wait")
    farm.cli("retry", "1", "--wait")
    farm.cli("schedule", "add", *sweep(1), "--every=1d", "--tag=by=night")
    wait_until(lambda: farm.count("runs") == 3, "the schedule's job has run")
    farm.cli("submit", *sweep(1), "--wait")

    tags = [{"commit": "3f2a"}, {"commit": "3f2a"}, {"by": "night"}, {}]
    assert marks_in(farm) == [(own, {"rack": "7", "row": "2"}) for own in tags]
    assert [job["tags"] for job in farm.json("jobs")] == tags[::-1]
    assert [row["job"] for row in farm.json("runs", "--tag=commit=3f2a")] == [2, 1]
    assert [job["id"] for job in farm.json("jobs", "--tag=commit=3*")] == [2, 1]
    assert "Tags: commit=3f2a" in farm.cli("job", "1").stdout
    assert "commit=3f2a  rack=7 row=2" in farm.cli("runs").stdout
    shown = farm.cli("show", str(farm.json("results", "--job=1")[0]["id"])).stdout.split()
    assert "Tags commit 3f2a Labels row 2 rack 7" in " ".join(shown)


def test_a_late_run_has_the_labels_of_its_time_and_none_that_it_claims(bare_farm, context):
    agent = ScriptedAgent(context, bare_farm, "SCRIPTED-0")
    reports = []
    for labels in {}, {"rack": "1"}, {"rack": "2"}:
        assert agent.hello(labels=labels).status == OK
        bare_farm.cli("submit", *sweep(1))
        assignment = agent.claim()
        reports.append(agent.compose(assignment))
        reports[-1].run.tags.add(name="forged", text="1")
        reports[-1].run.labels.add(name="forged", text="1")
        assert agent.report(assignment, slice(0), end="RETURNED") == OK
        bare_farm.cli("cancel", str(assignment.job))
    assert agent.hello(labels={"rack": "3"}).status == OK
    for report in reports:
        assert agent.ask(report=report).status == OK
    assert marks_in(bare_farm) == [({}, {}), ({}, {"rack": "1"}), ({}, {"rack": "2"})]
    assert bare_farm.count("farm.runs WHERE tags IS NULL AND labels IS NULL") == 1
    assert agent.hello(labels=many(33)).status == REJECTED


def test_a_local_run_has_the_specs_tags_and_the_command_lines(new_rig, tmp_path):
    (spec := tmp_path / "spec.yaml").write_text(SPEC)
    path = tmp_path / "out.jsonl"
    options = "--param=footprint=4KiB", "--tag=by=me", "--tag=url=a=b,c", "--format=json"
    printed = gpufarm("run", spec, *options, "-o", path, env=new_rig(gpu()).env).stdout
    read = gpufarm("results", path, "--tag=commit=0123", "--format=json").stdout
    for rows in json.loads(printed), json.loads(read):
        assert rows[0]["tags"] == {"commit": "0123", "by": "me", "url": "a=b,c"}


@pytest.mark.parametrize(
    "spec, tags, message",
    [
        (SPEC, ["commit"], "tag: 'commit' should read NAME=VALUE"),
        (SPEC, ["commit="], "the tag 'commit' has no value"),
        (SPEC, [" =1"], "a tag's name should be 1 to 200 bytes long"),
        (SPEC, ["n" * 201 + "=1"], "a tag's name should be 1 to 200 bytes long"),
        (SPEC, ["a=" + "v" * 501], "the tag 'a' is longer than 500 bytes"),
        (SPEC, ["a=1", "a=2"], "the tag 'a' is given twice"),
        (SPEC, [f"{name}=v" for name in many(31)], "33 tags are more than the limit of 32"),
        (SPEC.replace("by", "a=b"), [], "the tag 'a=b' may have no = in its name"),
        (SPEC.replace("by", "commit"), [], "'commit' is repeated"),
        (SPEC.replace("ci", "[a]"), [], "spec.yaml:1"),
    ],
    ids=range(10),
)
def test_a_bad_tag_is_refused(tmp_path, spec, tags, message):
    (path := tmp_path / "spec.yaml").write_text(spec)
    assert message in gpufarm("run", path, *(f"--tag={tag}" for tag in tags), status=2).stderr


@pytest.mark.parametrize(
    "labels, message",
    [(many(33), "32 labels at most"), ({"a": "v" * 501}, "'a' is longer than 500 bytes")],
)
def test_an_agent_does_not_start_with_labels_past_the_limits(labels, message):
    options = [f"--label={name}={value}" for name, value in labels.items()]
    assert message in run_program(BIN / "gpufarm-agent", *options, status=2).stderr


@pytest.mark.parametrize(
    "marks, message",
    [
        ({"labels": {"rack": 7}}, "the label 'rack' should be text"),
        ({"tags": many(33)}, "33 tags are more than the limit of 32"),
        ({"tags": {"a ": "1"}}, "the tag 'a ' may have no = in its name, and no space"),
    ],
)
def test_a_file_with_bad_marks_is_refused(marks, message):
    said = gpufarm("results", "-", input=file_of(*marked(**marks)), status=2).stderr
    assert f":2: {message}" in said


def test_an_imports_options_mark_its_new_runs(bare_farm):
    lines = marked(tags={"commit": "old", "by": "ci"}, labels={"rack": "1"})
    store(bare_farm, *lines, *marked(day=2), options=["--tag=commit=new", "--label=row=2"])
    expected = [
        ({"commit": "new", "by": "ci"}, {"rack": "1", "row": "2"}),
        ({"commit": "new"}, {"row": "2"}),
    ]
    assert marks_in(bare_farm) == expected
    again = bare_farm.cli("import", "-", "--tag=commit=other", input=file_of(*lines))
    assert "keep the tags and labels that they had" in again.stderr
    full = file_of(*marked(day=3, tags=many(32)))
    assert ":3: 33 tags" in bare_farm.cli("import", "-", "--tag=a=1", input=full, status=2).stderr
    assert marks_in(bare_farm) == expected


ODD = [
    "7",
    "007",
    "12e4",
    "a b",
    "=cmd()",
    "a.c",
    "abc",
    "(x|y)[+]{1}^$",
    "q\"\\'%_",
    "a\nb",
    "Été",
]


@pytest.fixture(scope="module")
def odd(new_module_farm, tmp_path_factory):
    """A run for each odd value, also as a name if it can be one, and a run with no marks."""
    lines = list(marked(len(ODD), day=20))
    for number, text in enumerate(ODD):
        labels = {text.strip("="): "1", "blank": ""}
        lines += marked(number, day=number + 1, tags={"v": text}, labels=labels)
    path = tmp_path_factory.mktemp("odd") / "odd.jsonl"
    path.write_text(file_of(*lines))
    farm = new_module_farm("--no-agent")
    farm.cli("import", path)
    return farm, path


def test_a_filter_takes_all_but_its_wildcards_as_text(odd):
    farm, path = odd
    cases = [([f"--tag=v={text}"], [text]) for text in ODD]
    cases += [([f"--label={text.strip('=')}=1"], [text]) for text in ODD]
    cases += [
        (["--tag=v=*"], ODD),
        (["--label=blank="], ODD),
        (["--tag=v=A?C"], ["a.c", "abc"]),
        (["--tag=v=a?b"], ["a b", "a\nb"]),
        (["--tag=v=éT?"], ["Été"]),
        (["--tag=v=ABC", "--tag=v=a?b", "--tag=v=éTÉ"], ["a b", "abc", "a\nb", "Été"]),
        (["--tag=v=a", "--tag=v=b"], []),
        (["--tag=V=7"], []),
        (["--tag=v=a\u202e\U0001f600\x01"], []),
        (["--tag=v=*7", "--label=007=1", "--label=blank=*"], ["007"]),
        ([f"--tag=v={number:040}" for number in range(99)] + ["--tag=v=7"], ["7"]),
    ]
    for options, expected in cases:
        of_files = json.loads(gpufarm("results", path, *options, "--format=json").stdout)
        for rows in of_files, farm.json("results", *options):
            assert [row["tags"]["v"] for row in rows] == expected, options[-1]
    assert "100 times at most" in farm.cli("results", *["--tag=v=1"] * 101, status=2).stderr
    assert "label: 'rack' should read NAME=" in farm.cli("runs", "--label=rack", status=2).stderr


@pytest.mark.parametrize(
    "command", ["export", "export --format=csv", "results --format=csv", "history --format=csv"]
)
def test_marks_survive_a_file(odd, bare_farm, command):
    farm, _ = odd
    bare_farm.cli("import", "-", input=farm.cli(*command.split()).stdout)
    assert marks_in(bare_farm) == marks_in(farm)


def test_marks_in_a_spreadsheet_are_text_in_any_order(bare_farm):
    header = "time,run,device,model,benchmark,metric,unit,value,Tags,Labels\n"
    row = "2026-03-01,%s,D,M,made.up,{},s,1,{},rack=7\n" % run()["run"]["id"]
    first = header + row.format("a", "commit=12e4 n=007")
    said = bare_farm.cli("import", "-", input=first + row.format("b", "n=1"), status=2).stderr
    assert ":3: line 2 has this run with another" in said
    bare_farm.cli("import", "-", input=first + row.format("b", "n=007 commit=12e4"))
    assert marks_in(bare_farm) == [({"commit": "12e4", "n": "007"}, {"rack": "7"})]
    [listed] = csv.DictReader(io.StringIO(bare_farm.cli("runs", "--format=csv").stdout))
    assert listed["tags"] == 'commit="12e4" n=007'


def test_filters_on_marks_narrow_exports_and_exclusions(bare_farm):
    runs = [marked(day=day, tags={"n": str(day)}, labels={"rack": "7"}) for day in (1, 2)]
    store(bare_farm, *runs[0], *runs[1])
    ids = [lines[0]["run"]["id"] for lines in runs]
    exported = bare_farm.cli("export", "--tag=n=2", "--label=rack=7").stdout
    assert ids[1] in exported and ids[0] not in exported
    excluded = bare_farm.json("exclude", *ids, "--tag=n=1", "--label=rack=7", "--reason=a test")
    assert [row["run"] for row in excluded] == ids[:1]


def commits(**values):
    """Four runs on each of three cards for each commit, in the order given."""
    cards = Cards()
    for turn, (commit, value) in enumerate(values.items()):
        for card in range(3):
            for day in range(4 * turn + 1, 4 * turn + 5):
                cards.run(card, day).lines[-1]["run"]["tags"] = {"commit": commit}
                cards.figure("made.up", value)
    return cards


def test_no_gate_passes_a_commit_that_never_ran():
    text = file_of(*commits(f00d=100, beef=100, cafe=80).run(0, 20).figure("made.up", 1).lines)

    def gate(*names, status):
        tags = [f"--tag=commit={name}" for name in names]
        options = "--by=tag:commit", "--baseline=f00d", "--fail-on-regression=3%"
        return gpufarm("compare", "-", *options, *tags, input=text, status=status).stderr

    assert "Ratios are over commit f00d." in gate("f00d", "beef", status=0)
    assert "no commit" in gate(status=3)
    assert "commit=dead" in gate("f00d", "beef", "dead", status=1)
    typo = gpufarm("compare", "-", "--by=tag:comit", input=text, status=2).stderr
    assert "none of these figures has a tag 'comit'; the nearest known is 'commit'" in typo
    assert (
        "needs a name, as in 'tag:NAME'"
        in gpufarm("compare", "-", "--by=tag:", input=text, status=2).stderr
    )


def test_models_in_a_rack_are_not_pooled():
    cards = Cards()
    for card, (rack, model) in enumerate(zip("1122", "ABAB")):
        cards.run(card, model=model).lines[-1]["run"]["labels"] = {"rack": rack}
        cards.figure("made.up", 100 if model == "A" else 200, exact=True)
    said = gpufarm("compare", "-", "--by=label:rack", "--format=json", input=file_of(*cards.lines))
    rows = [(row["model"], row["group"], row["value"]) for row in json.loads(said.stdout)]
    assert rows == [("A", "1", 100), ("A", "2", 100), ("B", "1", 200), ("B", "2", 200)]


def test_past_runs_are_given_labels(bare_farm):
    farm = bare_farm
    store(
        farm,
        *marked(day=1, host="gpu1"),
        *marked(day=2, host="gpu2", labels={"rack": "1"}),
        *marked(day=3, host="gpu3"),
    )

    def label(*words):
        [counts] = farm.json("label", *words)
        return tuple(counts.values()), [labels for _, labels in marks_in(farm)]

    seven, one, row = {"rack": "7"}, {"rack": "1"}, {"row": "2"}
    assert label("rack=7", "--host=gpu[1-2]") == ((2, 1, 1), [seven, one, {}])
    said = farm.cli("label", "rack=7", "--host=gpu[1-2]")
    assert said.stdout == "Changed the labels of 0 of 2 runs.\n"
    assert "1 run had another value" in said.stderr
    period = "--since=2026-03-02", "--until=2026-03-03"
    assert label("rack=7", "--host=*", *period, "--replace") == ((1, 1, 0), [seven, seven, {}])
    assert len(farm.json("results", "--label=rack=7")) == 2
    assert label("row=2", "--remove=rack", "--host=gpu1") == ((1, 1, 0), [row, seven, {}])
    assert label("--remove=row", "--host=*") == ((3, 1, 0), [{}, seven, {}])

    before = marks_in(farm)
    for words, message in [
        (["rack=7"], "--host"),
        (["--host=gpu1"], "give a label"),
        (["rack=7", "--remove=rack", "--host=gpu1"], "both given and removed"),
        (["--remove=rack=7", "--host=gpu1"], "a name alone"),
        (["rack=7", "--host=gpu9"], "no run matches"),
        ([*(f"{name}=v" for name in many(32)), "--host=*"], "33 labels; the limit is 32"),
    ]:
        refused = farm.cli("label", *words, status=None)
        assert refused.returncode != 0 and message in refused.stderr
    assert marks_in(farm) == before and farm.count("farm.runs WHERE labels IS NULL") == 2
