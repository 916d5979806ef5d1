"""How `compare` words a ratio, and what it and `report` write as Markdown and HTML."""

import json
import re

import pytest

from support.comparisons import AWKWARD, TAGS, WORDED, gated_files, tagged_file, worded_files
from support.examples import RECORDED
from support.programs import gpufarm, gpufarm_json


def cells(line):
    """Those of a line of a Markdown table, as a reader sees them."""
    return [
        re.sub(r"\\(.)", r"\1", cell.strip()) for cell in re.findall(r"\|((?:\\.|[^|\\])+)", line)
    ]


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_times_and_rates_are_faster_or_slower(tmp_path, form):
    text = gpufarm("compare", *worded_files(tmp_path), "--format", form).stdout
    shown = re.findall(
        r"(\w+) \(version 1\).*?([\d.]+)x ([a-z?, ]+?) +\((\S+)\.\.(\S+)\)", text, re.S
    )
    assert {name: f"{factor} {word}" for name, factor, word, *_ in shown} == {
        name: words for name, (*_, words) in WORDED.items()
    }
    for _, factor, _, low, high in shown:
        assert float(low) - 0.005 <= float(factor) <= float(high) + 0.005


def test_json_keeps_the_plain_ratio(tmp_path):
    rows = gpufarm_json("compare", *worded_files(tmp_path), "--benchmark", "shorter")
    assert (rows[1]["ratio"], rows[1]["verdict"]) == (pytest.approx(2 / 3, rel=1e-4), "better")


@pytest.mark.parametrize(
    "after, status, verdict",
    [([100] * 3, 0, "No regression"), ([80] * 3, 3, "Regression"), ([], 1, "Not settled")],
)
def test_a_gate_ends_alike_in_every_format(tmp_path, after, status, verdict):
    command = ["compare", *gated_files(tmp_path, after)]
    written = {
        form: gpufarm(*command, "--format", form, status=status).stdout
        for form in ("table", "csv", "json", "markdown", "html")
    }
    headline = written["table"].splitlines()[0]
    assert headline.startswith(verdict)
    assert written["markdown"].startswith(f"### {headline}\n\n") and headline in written["html"]


def test_markdown_has_a_line_for_each_card_and_keeps_text_as_text(tmp_path):
    command = ["compare", *gated_files(tmp_path, [80] * 3), "--format", "markdown"]
    text = gpufarm(*command, status=3).stdout
    titles, _, line = map(cells, text.split("\n\n")[1].splitlines())
    loss = dict(zip(titles, line))
    assert len(titles) == len(line) and loss["gate"] == "regression"
    assert AWKWARD in loss["card"] and AWKWARD in loss["figure"]
    assert loss["change"] == "-20.0%, 100 to 80 GB/s"
    assert "\n- Ratios are over file " in text
    assert not set(re.sub(r"\\.", "", text)) & set("<>`*[]$&")


def test_tags_and_line_breaks_make_no_markup(tmp_path):
    text = gpufarm("compare", *tagged_file(tmp_path), "--format", "markdown").stdout
    _, params, table, _ = text.split("\n\n")
    assert params.startswith("shape=") and "\n" not in params
    assert cells(table.splitlines()[0]) == TAGS
    assert "www." not in text and not re.search(r"https://|[^\\]_e", text)


def test_a_farm_writes_what_its_files_do(bare_farm, tmp_path):
    [path, *by] = tagged_file(tmp_path)
    bare_farm.cli("import", path)
    for form in "markdown", "html":
        command = ["compare", *by, "--format", form]
        assert bare_farm.cli(*command).stdout == gpufarm(*command, path).stdout


def test_markdown_says_why_it_is_empty(tmp_path):
    done = gpufarm("compare", *worded_files(tmp_path), "--model", "none", "--format", "markdown")
    assert "- No results: " in done.stdout and "none" in done.stdout


def test_an_unknown_format_is_refused_with_the_choices(tmp_path):
    done = gpufarm("compare", *worded_files(tmp_path), "--format", "htm", status=2)
    assert "html" in done.stderr and not done.stdout


def test_a_models_name_is_no_markup_in_a_report():
    h100, h200 = RECORDED
    renamed = h200.read_text().replace('"NVIDIA H200"', json.dumps(AWKWARD))
    text = gpufarm("report", h100, "-", "--format", "markdown", input=renamed).stdout
    escaped = re.sub(r"([][<>|`*_$&\\])", r"\\\1", AWKWARD)
    assert f"28 MiB on {escaped}" in text and "script" not in text.replace(escaped, "")


def test_a_report_as_a_document_says_what_it_left_out(bare_farm):
    bare_farm.cli("import", *RECORDED)
    [run, *_] = bare_farm.json("runs")
    bare_farm.cli("exclude", run["run"], "--reason", "a <b>hot</b> day")
    markdown, html = (bare_farm.cli("report", "--format", form) for form in ("markdown", "html"))
    assert markdown.stdout.endswith(" as excluded: a \\<b\\>hot\\</b\\> day\n")
    assert " as excluded: a \\u003cb>hot\\u003c/b> day" in html.stdout
