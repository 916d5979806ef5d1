"""Holds the plots of a report, in the dashboard or in a file, against the report's JSON."""

import re

import pytest

from support.browser import MARKS


def drawn_in(page, question):
    """Whose each dot and bar in sight is, and its value on the axis."""
    marks = page.script(
        f"function marks() {{{MARKS}}};"
        "return [...document.querySelectorAll(arguments[0])].flatMap(figure => ["
        "    ...marks(figure, 'dot').map(({tip, y}) => [tip, y]),"
        "    ...marks(figure, 'bar').map(({tip, x}) => [tip, x])])",
        f"#question-{question['number']} figure",
    )
    return sorted(
        (tip.split("\n")[1].removesuffix(" (own results)"), value) for tip, value in marks
    )


def finest_levels(farm, model, metric):
    """The recorded cards have levels from a coarse sweep too, where L1 seems smaller."""
    rows = farm.json("compare", "--benchmark=report.levels", "--model", model)
    l1 = (row for row in rows if (row["params"]["level"], row["metric"]) == ("L1", "size"))
    version = max(l1, key=lambda row: row["value"])["version"]
    return [row for row in rows if (row["version"], row["metric"]) == (version, metric)]


def close_to(value):
    return pytest.approx(value, rel=1e-3, abs=1e-2)


def assert_quoted_figures_are_in_sight(page, question):
    drawn = drawn_in(page, question)
    for answer in question["answers"]:
        quoted = [cite for cite in answer["cites"] if cite["quoted"]]
        assert quoted
        own = [value for whose, value in drawn if whose == answer["subject"]]
        for value in (cite["value"] for cite in quoted):
            assert min(own, key=lambda one: abs(one - value)) == close_to(value)


def assert_cited_figures_are_all_that_is_drawn(page, question):
    for closed in page.all(f"#question-{question['number']} details:not([open]) > summary"):
        closed.click()
        page.wait_for_script("return arguments[0].nextSibling", closed)
    cited = sorted(
        (answer["subject"], cite["value"])
        for answer in question["answers"]
        for cite in answer["cites"]
    )
    assert drawn_in(page.settle(), question) == [(whose, close_to(value)) for whose, value in cited]


def assert_levels_read_as_the_sentences(page, question):
    """Of the first plot, which is in cycles."""
    labels = page.script(
        "return [...arguments[0].children].map(strip =>"
        "    [...strip.querySelectorAll('text')].map(text => text.textContent.split(' ').at(-1)))",
        page.one(f"#question-{question['number']} .levels"),
    )
    told = (answer["text"].partition("Shared memory")[0] for answer in question["answers"])
    assert labels == [re.findall(r"takes ([\d.]+) cycles", text) for text in told]
