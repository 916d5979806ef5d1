"""Every figure in a report follows from stored results, and healthy cards get the same answers."""

import json
import math
import random
import re
import statistics
from collections import defaultdict

import pytest
from support.cards import unpack_cards
from support.programs import catalogue, gpufarm_json
from support.reports import H100, H200, altered, answers, change_figures

NUMBER = r"(?<![\w.])\d+(?:\.\d+)?"
BYTES = {"B": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
# What is neither measured nor a condition of the measurement: the questions' own thresholds.
THRESHOLDS = {2: {"90%"}, 4: {"5%"}, 9: {"20%"}}


class Cited(float):
    """A figure's value, with its parameters as attributes."""


def recompute(formula, cites, subject):
    names = {"median": lambda *terms: statistics.median(terms), "ceil": math.ceil}
    names["sm_count"] = subject["sm_count"]
    for index, cite in enumerate(cites):
        names[f"c{index}"] = Cited(cite["value"])
        vars(names[f"c{index}"]).update(cite["params"])
    assert re.search(r"\bc\d", formula), "a constant is not a measurement"
    return eval(formula, {"__builtins__": {}}, names)


def says(text, value):
    """Whether the text is the value, to the digits that it gives."""
    if text.endswith("a tie"):
        return 1 / 1.04 < value < 1.04 and text in ("a tie", f"{value:.2f}x, a tie")
    digits, unit = re.fullmatch(r"(-?[\d.]+) ?(.*)", text).groups()
    scaled = {"%": 100 * value, "x slower": 1 / value if value else 0}.get(unit, value)
    last_digit = 10 ** -len(digits.partition(".")[2])
    return abs(float(digits) - scaled / BYTES.get(unit, 1)) <= 0.5001 * last_digit


def key_of(result, metric):
    return (
        result["benchmark"],
        result["version"],
        json.dumps(result["params"], sort_keys=True),
        metric,
    )


def latest_figures(text):
    lines = (json.loads(line) for line in text.splitlines())
    results = sorted(
        (one["result"] for one in lines if "result" in one), key=lambda r: r["time_us"]
    )
    return {key_of(r, f["metric"]): f for r in results for f in r.get("figures", [])}


@pytest.fixture(scope="module")
def methods():
    return {one["name"]: one["method"] for one in catalogue()}


def conditions(cites, methods):
    """The numbers that describe the cited points: their parameters, and their methods' own."""
    found = set()
    for cite in cites:
        for value in cite["params"].values():
            found |= set(re.findall(r"\d+", value)) if isinstance(value, str) else {str(value)}
            if isinstance(value, int):
                found |= {f"{value / size:g} {unit}" for unit, size in BYTES.items()}
        if "warps" in cite["params"]:
            found.add(str(32 * cite["params"]["warps"]))
        if cite["benchmark"].startswith("async."):
            found |= {"128", "16 KiB", "16 B"}
        found |= set(numbers_in(methods[cite["benchmark"]]))
    return found


def numbers_in(text):
    return re.findall(rf"{NUMBER}(?:%|x| (?:[KMG]i)?B\b)?", text)


def prose_of(answer):
    rows = (f"{row['label']}: {row['text']}" for row in answer["evidence"])
    return "\n".join([answer["text"], answer["advice"], answer["method"], *rows])


def without_figures(text, answer):
    for figure in sorted({one["text"] for one in answer["workings"]}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.]){re.escape(figure)}(?!\.?\d)", "#", text)
    return text


def assert_quoted(answer):
    """A figure that only the sentences have marks all that it follows from."""
    elsewhere = " ".join(
        [answer["method"], *(f"{row['label']} {row['text']}" for row in answer["evidence"])]
    )
    for working in answer["workings"]:
        if working["text"] not in elsewhere:
            used = re.findall(r"\bc(\d+)", working["formula"])
            assert all(answer["cites"][int(index)]["quoted"] for index in used), working


def check_report(file, methods):
    """Returns how many figures were recomputed."""
    report, stored = gpufarm_json("report", "-", input=file), latest_figures(file)
    [subject] = report["subjects"]
    count = 0
    for question in report["questions"]:
        [answer] = question["answers"]
        cites, prose = answer["cites"], prose_of(answer)
        for cite in cites:
            figure = stored[key_of(cite, cite["metric"])]
            assert (cite["value"], cite["unit"]) == (pytest.approx(figure["value"]), figure["unit"])
        values = defaultdict(list)
        for working in answer["workings"]:
            value = recompute(working["formula"], cites, subject)
            assert says(working["text"], value) and working["text"] in prose, (working, value)
            values[working["text"]].append(value)
            count += 1
        assert_quoted(answer)
        for figure in answer["figures"]:
            if figure["benchmark"] == "report.levels":
                assert pytest.approx(figure["value"], rel=1e-5) in sum(values.values(), []), figure
        for row in answer["evidence"]:
            assert pytest.approx(row["value"], rel=1e-5) in values[row["text"]], row
        cells = [(row["label"], *row["cells"]) for row in question["table"]["rows"]]
        assert cells == [(row["label"], row["text"]) for row in answer["evidence"]]
        allowed = conditions(cites, methods) | THRESHOLDS.get(question["number"], set())
        assert set(numbers_in(without_figures(prose, answer))) <= allowed, prose
    return count


@pytest.mark.parametrize("card", [H100, H200], ids=lambda path: path.stem)
def test_every_figure_follows_from_the_results_that_it_cites(card, methods):
    assert check_report(card.read_text(), methods) > 200


@pytest.mark.parametrize("seed", range(6))
def test_so_it_does_on_a_card_with_other_figures_and_with_gaps(seed, methods):
    chance = random.Random(seed)
    spread, kept = (0.01, 0.3, 2)[seed % 3], (1, 0.8)[seed % 2]
    shake = change_figures(
        None, lambda figure: float(f"{figure['value'] * chance.lognormvariate(0, spread):.5g}")
    )
    file = altered(lambda result: chance.random() < kept and shake(result))
    assert check_report(file, methods) > 50


@pytest.mark.parametrize("card", [H100, H200], ids=lambda path: path.stem)
def test_derived_figures_mean_what_they_did_when_the_card_was_recorded(card):
    found, stored = answers(gpufarm_json("report", card)), latest_figures(card.read_text())
    newest = {(name, params, metric): one for (name, _, params, metric), one in stored.items()}
    for figure in (figure for number in (2, 4, 7, 8) for figure in found[number]["figures"]):
        then = newest[figure["benchmark"], json.dumps(figure["params"]), figure["metric"]]
        assert figure["value"] == pytest.approx(then["value"], rel=1e-4), figure


def test_a_comparison_quotes_only_its_tables_cells():
    quoted = 0
    for question in gpufarm_json("report", H100, H200)["questions"]:
        rest = question["comparison"]
        for row in question["table"]["rows"]:
            pair = [
                f"{c} on {name}" for c, name in zip(row["cells"], question["table"]["subjects"])
            ]
            for both in " and ".join(pair), " and ".join(reversed(pair)):
                quoted += both in rest
                rest = rest.replace(both, "")
        assert numbers_in(rest.replace("at 1 block", "")) == []
    assert quoted >= 5


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return unpack_cards(tmp_path_factory.mktemp("cards"), "earlier-methods", "held-out")


@pytest.fixture(scope="module")
def recorded_runs(cards):
    """(model, suite, file's name, answers) for each run of a suite on a recorded card."""
    runs = []
    for path in (path for card in cards for path in card.iterdir()):
        suite = path.stem.rsplit("-", 1)[0]
        if suite in ("full", "quick", "accept") or path.stem == "health-1":
            report = gpufarm_json("report", path)
            is_earlier = path.parent.name[-1] in "xy"
            name = f"{path.parent.name}/{path.name}"
            runs.append((report["subjects"][0]["name"], (suite, is_earlier), name, answers(report)))
    return runs


def disagreements(said):
    return {about: dict(ways) for about, ways in said.items() if len(ways) > 1}


def test_no_conclusion_differs_between_healthy_cards_of_a_model(recorded_runs):
    said = defaultdict(dict)
    for model, _, name, found in recorded_runs:
        for number, answer in found.items():
            for topic, verdict in answer["conclusions"].items():
                said[model, number, topic][verdict] = name
    assert {number for _, number, _ in said} == set(range(1, 12))
    assert disagreements(said) == {}


def test_nor_does_a_word_of_the_answer_or_the_advice_after_one_suite(recorded_runs):
    said = defaultdict(dict)
    for model, suite, name, found in recorded_runs:
        for number, answer in found.items():
            words = re.sub(NUMBER, "#", f"{answer['text']} {answer['advice']}")
            if answer["text"]:
                said[model, suite, number][re.sub(r"(# \w+)s\b", r"\1", words)] = name
    assert disagreements(said) == {}


@pytest.mark.parametrize("model", ["h100", "h200"])
def test_side_by_side_they_are_alike_whichever_suite_each_ran(cards, model):
    files = [path for card in cards if card.name.startswith(model) for path in card.iterdir()]
    for question in gpufarm_json("report", *files, "--by", "device")["questions"]:
        assert "portable" not in question["comparison"]
