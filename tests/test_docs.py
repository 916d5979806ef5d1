"""The docs, examples and suites stay true to the program."""

import re
from collections import defaultdict

import pytest
from support.manual import blocks
from support.programs import BUILD, ROOT, catalogue, run
from support.scripted_rig import ScriptedRig, gpu

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def without_loads():
    return [one for one in catalogue() if not one["load"]]


@pytest.fixture(scope="module")
def plan_of(new_module_farm, tmp_path_factory):
    rig = ScriptedRig(tmp_path_factory.mktemp("docs") / "rig", gpu(model="Scripted H100"))
    (rig.folder / "gpufarm-runner-host").symlink_to(BUILD / "bin/gpufarm-runner-host")
    farm = new_module_farm(env=rig.env)

    def plan(spec, **options):
        experiments = farm.json("submit", spec, "--dry-run", **options)["experiments"]
        return {one["benchmark"]: one["params"] for one in experiments}

    return plan


def test_generated_pages_are_up_to_date(tmp_path):
    run(ROOT / "scripts/update-docs", tmp_path, env={"GPUFARM_BUILD": str(BUILD)})
    for name in ("benchmarks.md", "report.md", "openapi.yaml", "files.md"):
        assert (tmp_path / name).read_text() == (ROOT / "docs" / name).read_text(), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\(docs/([^)#]*\.md)", (ROOT / "README.md").read_text())
    assert set(linked) == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_paths_in_the_architecture_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`(\w+/[\w./]*)`", page)
    assert len(paths) > 30 and [path for path in paths if not (ROOT / path).exists()] == []


def test_what_the_manual_shows_of_the_examples_is_real():
    shown = [b for page in PAGES for b in blocks(page, "console") if "examples/" in b]
    assert shown
    for block in shown:
        command, output = block.removeprefix("$ ").split("\n", 1)
        printed = run("sh", "-c", f"{BUILD}/bin/{command}", cwd=ROOT).stdout
        assert output in re.sub(" +\n", "\n", printed)


def test_the_spec_in_the_docs_is_valid(plan_of):
    (spec,) = blocks("specs.md", "yaml")
    assert len(plan_of("-", input=spec)["latency.global"]) == 19 * 2


def test_each_question_has_a_valid_example(plan_of):
    examples = sorted(ROOT.glob("examples/questions/*.yaml"))
    assert len(examples) == 11
    named = {benchmark for example in examples for benchmark in plan_of(example)}
    assert named == {one["name"] for one in without_loads() if one["kind"] == "gpu"}


def test_the_sanitizers_spec_has_every_gpu_benchmark(plan_of):
    on_gpus = {one["name"] for one in catalogue() if one["kind"] == "gpu"}
    assert set(plan_of(ROOT / "tests/gpu/small.yaml")) == on_gpus


def test_health_measures_only_health_figures_and_accept_adds_the_loads(plan_of):
    health, accept, known = plan_of("health"), plan_of("accept"), catalogue()
    assert set(health) == {one["name"] for one in without_loads() if one["health"]}
    assert set(accept) - set(health) == {one["name"] for one in known if one["load"]}
    assert health.items() <= accept.items()
    for benchmark in known:
        for figures in benchmark["health"]:
            assert figures["metric"] in [metric["name"] for metric in benchmark["metrics"]]
            for name, values in figures["params"].items():
                assert {point[name] for point in accept[benchmark["name"]]} <= set(values)


def test_quick_has_every_family(plan_of):
    assert {name.split(".")[0] for name in plan_of("quick")} == {
        one["name"].split(".")[0] for one in without_loads()
    }


def test_full_has_every_choice_and_four_values_of_each_number(plan_of):
    plan = plan_of("full")
    for benchmark in without_loads():
        swept = defaultdict(set)
        for point in plan[benchmark["name"]]:
            for name, value in point.items():
                swept[name].add(value)
        for param in benchmark["params"]:
            values, label = swept[param["name"]], (benchmark["name"], param["name"])
            if "choices" in param:
                assert values == set(param["choices"]), label
            elif "power of two" in param["range"]:
                possible = (param["max"] // param["min"]).bit_length()
                assert len(values) >= min(4, possible), label
            else:
                assert len(values) >= 4, label


def test_the_default_latency_curve_is_fine_and_wide(plan_of):
    sizes = [point["footprint"] for point in plan_of("latency.global")["latency.global"]]
    assert len(sizes) >= 60 and (min(sizes), max(sizes)) == (4 << 10, 1 << 30)


def test_recorded_results_are_small():
    assert 0 < sum(path.stat().st_size for path in ROOT.glob("examples/recorded/*")) < 3_000_000
