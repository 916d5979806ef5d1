"""The page Report, whose plots are held against what its answers cite."""

import tarfile
from urllib.parse import quote, urlsplit

import pytest

from support.examples import H100, H200, RECORDED
from support.programs import ROOT
from support.report_plots import (
    assert_cited_figures_are_all_that_is_drawn,
    assert_levels_read_as_the_sentences,
    assert_quoted_figures_are_in_sight,
)


@pytest.fixture(scope="module")
def farm(new_module_farm):
    farm = new_module_farm("--no-agent")
    farm.cli("import", "--recorded", *RECORDED)
    return farm


@pytest.fixture
def page(browser, farm):
    return browser.sign_in(farm)


def test_the_report_takes_one_request_and_has_a_column_for_each_model(page, farm):
    page.requests()
    page.click("Report")
    asked = {urlsplit(url).path.rpartition("/")[2] for url in page.requests()}
    assert "report" in asked and asked <= {"report", "facets", "benchmarks", "me"}
    report = farm.json("report")
    sections = page.all("section.question")
    assert len(sections) == len(report["questions"]) == 11
    for section, question in zip(sections, report["questions"]):
        assert question["question"] in section.text and f"{H200} (recorded)" in section.text
        assert section.find_elements("css selector", "[aria-label=dot] > *, [aria-label=bar] > *")
    h100, h200 = report["questions"][10]["table"]["rows"][0]["cells"]
    assert page.rows("Evidence 11")[0] == ["DRAM read", h100, h200]
    assert page.click(H100).rows("Evidence 11")[0] == ["DRAM read", h200]


def test_published_cards_can_be_set_beside_ours(browser, bare_farm):
    bare_farm.cli("import", ROOT / "examples/recorded/h200.jsonl", ROOT / "examples/published.csv")
    page = browser.sign_in(bare_farm)
    assert "B200" not in page.text
    page.click("Report").click("B200 (published)")
    assert ["L2 latency", "283 cycles", "294 cycles"] in page.rows("Evidence 1")


def test_a_card_of_the_fleet_has_its_own_report(page, farm):
    [device] = farm.column("SELECT DISTINCT device FROM runs WHERE recorded AND model = %s", H200)
    page.open(f"report?device={device}")
    assert f"{H200} {device} (recorded)" in page.text and len(page.rows("Evidence 6")[0]) == 2


def test_a_models_own_recorded_and_published_answers_are_labelled_and_plotted(browser, bare_farm):
    with tarfile.open(ROOT / "tests/cards/h200-a.tar.xz") as files:
        [full] = (member for member in files if member.name.startswith("full-2"))
        bare_farm.cli("import", "-", input=files.extractfile(full).read().decode())
    bare_farm.cli("import", "--recorded", ROOT / "examples/recorded/h200.jsonl")
    published = (ROOT / "examples/published.csv").read_text().replace("\nB200,", f"\n{H200},")
    bare_farm.cli("import", "-", input=published)
    page = browser.sign_in(bare_farm).open(f"report?model={quote(H200)}")
    questions = bare_farm.json("report", "--model", H200)["questions"]

    labels = [f"{H200} ({origin})" for origin in ("own results", "recorded", "published")]
    assert [one.text for one in page.all("#question-1 .answer h3")] == labels
    assert [one.text for one in page.all("#question-1 th")][1:] == labels
    legend = {
        one.text: one.get_attribute("data-colour")
        for one in page.all("#question-1 .legend [data-colour]")
    }
    assert set(legend) == set(labels) and len(set(legend.values())) == 3

    assert_levels_read_as_the_sentences(
        page, {**questions[0], "answers": questions[0]["answers"][:2]}
    )
    for question in questions:
        assert_quoted_figures_are_in_sight(page, question)
        assert_cited_figures_are_all_that_is_drawn(page, question)


def test_a_quoted_point_has_a_ring_and_its_value(page, farm):
    [answer] = farm.json("report", "--model", H200)["questions"][3]["answers"]
    page.open(f"report?model={quote(H200)}")
    issue = page.one("figure[aria-label='overlap.load: issue by loads']")
    quoted = [
        cite["value"] for cite in answer["cites"] if cite["quoted"] and cite["metric"] == "issue"
    ]
    labels = [
        float(text.text.replace(",", ""))
        for text in issue.find_elements("css selector", ".quotes text")
    ]
    assert sorted(labels) == pytest.approx(sorted(quoted), rel=1e-3)
    assert len(issue.find_elements("css selector", ".rings circle")) == len(quoted) > 1
