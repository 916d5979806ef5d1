"""Finding a job again, and reading its spec."""

from support.programs import ROOT, wait_until
from support.scripted_rig import HANG, gpu, sweep
from support.user_kernels import SOURCE, kernel_spec


def test_jobs_are_searched_by_name_owner_state_and_tag(new_farm, new_rig):
    rig = new_rig(gpu([], ["failed"], [HANG]))
    farm = new_farm(env=rig.env)
    ann = farm.token("submitter", name="Ann")
    farm.cli("submit", *sweep(1), "--name=nightly 100%", "--tag=commit=3f2a", "--wait", env=ann)
    farm.cli("submit", *sweep(1), "--name=nightly 1000", "--tag=commit=77", "--wait", status=1)
    for name, env in ("it's", ann), ("a_b", None), ("acb", None):
        farm.cli("submit", *sweep(1), f"--name={name}", env=env)
    farm.cli("cancel", 5)
    rig.wait_for_hang()

    def found(*options):
        return [job["id"] for job in farm.json("jobs", *options)]

    def check_states():
        states = "done failed running queued cancelled".split()
        assert [found(f"--state={state}") for state in states] == [[1], [2], [3], [4], [5]]

    check_states()
    farm.sql("UPDATE farm.jobs SET review_at = now()")
    wait_until(lambda: farm.count("farm.jobs WHERE review_at IS NULL") == 3, "three are settled")
    check_states()
    assert found("--name=NIGHTLY*") == [2, 1] and found("--name=*100%") == [1]
    assert found("--name=a_b", "--name=it's") == [4, 3]
    assert found("--owner=ann") == [3, 1] and found("--tag=commit=3f*") == [1]
    assert found("--owner=ann", "--state=Done", "--state=failed", "--name=n*") == [1]
    page = farm.http("GET", "/api/v1/jobs?state=done&state=running&limit=1")[1]
    assert [job["id"] for job in page["rows"]] == [page["next"]] == [3]
    page = farm.http("GET", "/api/v1/jobs?state=done&state=running&limit=1&after=3")[1]
    assert ([job["id"] for job in page["rows"]], page["next"]) == ([1], None)
    assert "No job matches" in farm.cli("jobs", "--name=nightly").stderr
    assert "did you mean 'cancelled'" in farm.cli("jobs", "--state=canceled", status=2).stderr


def test_a_job_keeps_its_spec_with_its_files_and_options(new_farm, new_rig, tmp_path):
    farm = new_farm("--allow-kernels", env=new_rig(gpu()).env)
    path = kernel_spec(tmp_path)
    farm.cli("submit", path, "--param=n=64", "--idempotency-key=k")
    assert farm.http("GET", "/api/v1/jobs/1/spec")[1] == {
        "source": str(path),
        "built_in": False,
        "text": path.read_text(),
        "files": {"scale.cu": SOURCE},
        "options": {"param": ["n=64"]},
    }
    farm.cli("submit", "quick")
    suite = farm.http("GET", "/api/v1/jobs/2/spec")[1]
    assert suite["built_in"] and suite["text"] == (ROOT / "kernels/suites/quick.yaml").read_text()
