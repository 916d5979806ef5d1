"""The list of jobs, and a job's page."""

import pytest
from selenium.webdriver.common.keys import Keys

from support.programs import wait_until
from support.scripted_rig import ScriptedRig, gpu, sweep
from support.user_kernels import SOURCE, kernel_spec

TIMED = '//{"time": %d}\n' + SOURCE
PLOT = "kernel.scale: time by SLOW"


@pytest.fixture(scope="module")
def farm(new_module_farm, tmp_path_factory):
    """Jobs 1 and 2 sweep one kernel on two models. On B, job 1 has other times than job 2."""
    folder = tmp_path_factory.mktemp("jobs")
    first_on_b = ["times 5", "measure", "measure", "measure", "failed"]
    rig = ScriptedRig(folder / "rig", gpu(model="A"), gpu(first_on_b, ["times 3"] * 9, model="B"))
    farm = new_module_farm("--allow-kernels", env=rig.env)
    farm.wait_for_devices(2)
    spec = kernel_spec(folder, TIMED % 42, defines={"FACTOR": 2, "SLOW": "1..9+1"})
    farm.cli("submit", spec, "--param=SLOW=1..5+1", "--name=short sweep", "--wait", status=1)
    farm.cli("submit", spec, "--name=long sweep", "--tag=commit=3f2a", "--wait")
    ann = farm.token("submitter", name="ann")
    farm.cli("submit", *sweep(4), "--name=staircase", "--wait", env=ann)
    return farm


def plotted(page):
    return sorted((round(mark["x"]), round(mark["y"])) for mark in page.marks(PLOT))


def measured(farm, *filters):
    rows = farm.json("results", "--metric=time", *filters)
    return sorted((row["params"]["SLOW"], row["value"]) for row in rows)


def test_a_job_plots_its_own_results_and_so_do_its_links(browser, farm):
    page = browser.sign_in(farm)
    for job, count in (1, 9), (2, 18):
        own = measured(farm, f"--job={job}")
        assert plotted(page.open(f"job?id={job}")) == own and len(own) == count
        assert plotted(page.click("Explore these results")) == own
    page.open("job?id=1").click("kernel.scale", "table[aria-label=Tasks]")
    assert plotted(page) == measured(farm, "--job=1", "--model=A")


def test_a_sweep_has_the_ranking_of_tune_and_its_spec(browser, farm):
    page = browser.sign_in(farm).open("job?id=1")
    ranked = farm.json("tune", "--job=1")
    for model, order in ("A", [1, 2, 3, 4, 5]), ("B", [2, 3, 4, 1]):
        own = [row for row in ranked if row["model"] == model]
        shown = page.rows(f"Ranking on {model}")
        assert [row["params"]["SLOW"] for row in own] == order
        assert [(row[0], row[2]) for row in shown] == [
            (str(row["rank"]), f"{row['value']:g} us") for row in own
        ]
        assert [row[1].split() for row in shown] == [["SLOW", "=", str(slow)] for slow in order]
    assert page.one("p strong").text.split() == ["SLOW", "=", "2"] and "+100.0% on A" in page.text
    assert "Not ranked: 1 failed" in page.text and "Nothing checks" in page.text
    assert "SLOW: 1..9+1" in page.one("[aria-label=Spec]").text
    assert page.one("[aria-label=Options]").text == "--name short sweep\n--param SLOW=1..5+1"
    page.all("summary")[-1].click()
    assert page.one("[aria-label='scale.cu']").text == (TIMED % 42).strip()

    assert page.choose("metric", "rate").rows("Ranking on B")[0][2].endswith("G/s")
    assert "Best parameters" not in page.choose("metric", "registers").text
    page.open("job?id=3")
    assert len(page.marks("latency.global: cycles by footprint")) == 2 * 4
    assert "Best parameters" not in page.text and "benchmark: latency.global" in page.text
    assert "not a job's number" in page.open("job?id=1/tasks").text


def test_jobs_are_searched(browser, farm):
    page = browser.sign_in(farm).click("Jobs")

    def search(name, text):
        page.one(f"[name={name}]").send_keys(text, Keys.ENTER)
        return page.settle()

    def found():
        return [int(row[0].split()[0]) for row in page.rows("Jobs")]

    assert search("name", "Sweep") and found() == [2, 1]
    assert page.choose("state", "failed") and found() == [1]
    assert "No job matches" in search("owner", "ann").text
    assert page.click("Show all jobs") and search("owner", "ann") and found() == [3]
    assert page.open("jobs") and search("tag", "commit=3f*") and found() == [2]
    assert page.open("jobs?tag=commit") and found() == [2]
    assert page.open("jobs?state=over").one("[role=alert]") and page.one("[name=state]")
    page.errors()


def test_a_running_jobs_plot_grows_and_keeps_the_chosen_size(browser, new_farm, new_rig, tmp_path):
    rig = new_rig(gpu(["measure"] * 7 + ["wait last"]))
    farm = new_farm("--allow-kernels", env=rig.env)
    sweep = dict(defines={"FACTOR": 2, "SLOW": "1..4+1"}, params={"n": [1024, 2048]})
    farm.cli("submit", kernel_spec(tmp_path, TIMED % 10, **sweep))
    page = browser.sign_in(farm).open("job?id=1")
    page.wait_for_text("lacks 1 point so far")
    assert len(page.choose("size", "n = 2048").rows("Ranking on Scripted test device")) == 3
    rig.open_gate("last")
    wait_until(lambda: len(page.rows("Ranking on Scripted test device")) == 4, "it is ranked")
    assert plotted(page.settle()) == measured(farm) and "lacks" not in page.text
    assert page.one("[name=size] :checked").text == "n = 2048"
    farm.cli("exclude", "--job=1", "--reason=a wrong clock")
    assert "left out: excluded (a wrong clock)" in page.click("Jobs").open("job?id=1").text


def test_retry_and_cancel_say_when_there_was_nothing_to_do(browser, new_farm, new_rig):
    rig = new_rig(gpu(["failed"], [], ["wait end"]))
    farm = new_farm(env=rig.env)
    farm.cli("submit", *sweep(1), "--wait", status=1)
    page = browser.sign_in(farm).open("job?id=1").click("Retry what failed")
    farm.cli("retry", 1, "--failed", "--wait")
    page.click("Retry what failed", "dialog").wait_for_text("no failed or cancelled task")
    page.click("Back", "dialog")

    farm.cli("submit", *sweep(1), "--expect=2")
    page.open("job?id=2").click("Cancel job")
    rig.open_gate("end")
    assert farm.wait_for_job(2)["state"] == "failed"
    page.click("Cancel job", "dialog").wait_for_text("had ended already")
    page.click("Back", "dialog").wait_for_text("Run again")
    assert "Retry what failed" not in page.text


def test_a_users_kernel_shows_with_its_warning_and_its_source(browser, new_farm, new_rig, tmp_path):
    farm = new_farm("--allow-kernels", env=new_rig(gpu(["doubtful"]), reason="it is idle").env)
    farm.cli("submit", kernel_spec(tmp_path, defines={"FACTOR": 2, "tile": [64, 128]}), "--wait")
    page = browser.sign_in(farm).open("job?id=1")
    assert [row[-1] for row in page.rows("Warnings")] == ["it is idle"]
    marks = page.click("kernel.scale", "table").marks("kernel.scale: time by tile")
    assert [(round(mark["x"]), round(mark["y"])) for mark in marks] == [(64, 100), (128, 100)]
    assert "flagged doubtful: 1" in page.text and "another method" not in page.text
    assert page.open("history?result=1").one("pre").text == SOURCE.strip()
    assert "it is idle" in page.text and "tile = 64 B" not in page.text
