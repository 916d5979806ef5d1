"""Programs that come with a spec, through the real tool runner, on the stand-in driver's cards."""

import hashlib
import json
import os
import random
import sys

import pytest
from proto import runner_pb2

from support.programs import ask, gpufarm, wait_until
from support.scripted_agent import ScriptedAgent
from support.stand_in_gpus import Outcome
from support.user_kernels import kernel_spec

pytestmark = pytest.mark.cuda
MIB = 1 << 20
PRELUDE = """
import hashlib, json, os, sys
def figure(value=1, **params):
    print(json.dumps(dict(benchmark="mine", metric="time", unit="ms", value=value, params=params)))
def digest(name):
    return hashlib.sha256(open(name, "rb").read()).hexdigest()
def refusal(action):
    try:
        action()
    except OSError as error:
        return type(error).__name__
    return "none"
"""
NO_LANDLOCK = "strace", "-f", "-o/dev/null", "--inject=landlock_create_ruleset:error=ENOSYS"


@pytest.fixture
def gpus(new_gpus):
    return new_gpus(2)


@pytest.fixture
def write_spec(tmp_path):
    (folder := tmp_path / "work").mkdir()

    def write(script, *arguments, data=None, **keys):
        """A spec whose program runs that Python. `data` has the bytes of its other files."""
        files = {"bench.py": (PRELUDE + script).encode(), **(data or {})}
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        command = [sys.executable, "bench.py", *map(str, arguments)]
        entry = dict(program="mine", command=command, files=[*files], format="script") | keys
        (folder / "spec.yaml").write_text(json.dumps({"experiments": [entry]}, indent=1))
        return folder / "spec.yaml"

    return write


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)


def digest(content):
    return hashlib.sha256(content).hexdigest()


def params_of(farm):
    return farm.column("SELECT params FROM measurements WHERE benchmark = 'script.mine'")


def test_a_program_is_swept_with_its_files_here_and_in_a_farm(gpus, new_farm, write_spec):
    data = {"in/data.bin": noise(2 * MIB + 5), "empty": b"", "../outside": b"\0\xff"}
    script = """
assert os.path.getsize("empty") == 0 and open("outside", "rb").read() == b"\\0\\xff"
figure(int(sys.argv[1]) * float(sys.argv[2]), data=digest("in/data.bin"))
"""
    spec = write_spec(script, "{n}", "{share}", data=data, params={"n": "2..4*2", "share": [0.5]})
    wanted = [{"data": digest(data["in/data.bin"]), "n": n, "share": "0.5"} for n in (2, 4)]
    here = Outcome(gpus, job=[spec], mask=gpus.cards[0]).results
    assert [one["params"] for one in here if one["benchmark"] == "script.mine"] == wanted

    farm = new_farm("--allow-programs", env=gpus.env)
    farm.cli("submit", spec, "--dry-run")
    assert farm.count("farm.files") == 0
    farm.cli("submit", spec, "--spread=each", "--wait")
    farm.cli("retry", "1", "--wait")
    rows = farm.json("results", "--job=2", "--benchmark=script.mine")
    assert sorted((row["device"], row["value"]) for row in rows) == sorted(
        (card, value) for card in gpus.cards for value in (1, 2)
    )
    assert all(row["params"] in wanted for row in rows)
    assert farm.count("farm.files") == 4 and farm.count("farm.pieces") == 5


def test_a_changed_program_is_judged_against_the_old_one(gpus, new_farm, write_spec):
    farm = new_farm("--allow-programs", env=gpus.env)
    for commit, time in ("a", 10), ("b", 20):
        executable = f"#!{sys.executable}{PRELUDE}figure({time})".encode()
        spec = write_spec("", data={"bench": executable}, command=["bench"])
        farm.cli("submit", spec, f"--tag=commit={commit}", "--spread=each", "--repeats=3", "--wait")
    farm.cli("compare", "--by=tag:commit", "--baseline=a", "--fail-on-regression=5%", status=3)
    assert farm.column("SELECT count(DISTINCT kernel_hash) FROM farm.runs") == [2]


def test_a_program_of_all_cards(gpus, new_farm, write_spec):
    farm = new_farm("--allow-programs", env=gpus.env)
    spec = write_spec("figure(saw=os.environ['CUDA_VISIBLE_DEVICES'])", cards="all")
    farm.cli("submit", spec, "--wait")
    assert params_of(farm) == [{"saw": ",".join(gpus.cards)}]


def test_a_program_cannot_read_the_key(gpus, bare_farm, write_spec, tmp_path):
    farm, state = bare_farm, bare_farm.dir / "agent-a"
    (own_secret := tmp_path / "secret").write_text("secret")
    (plain := tmp_path / "plain").write_text("plain")
    (link := tmp_path / "link").symlink_to(state)
    options = "--allow-programs", f"--hide={own_secret}"
    agent = farm.start_agent("a", *options, env={**gpus.env, "SOME_SECRET": "secret"})
    farm.wait_for_devices(3)
    (key,) = state.glob("identity*")
    (spooled := state / "spool/note").write_text("kept")
    script = """
key, *others, plain, agent = sys.argv[1:]
os.symlink(key, "near")
reads = [key, "near", f"/proc/self/root{key}", f"/proc/{agent}/root{key}", *others]
assert "SOME_SECRET" not in os.environ and open(plain).read() == "plain"
open(os.environ["HOME"] + "/mine", "w").write("mine")
open("/dev/null", "w").write("nothing")
tries = [lambda path=path: open(path).read() for path in reads] + [
    lambda: open(f"/proc/{agent}/environ").read(),
    lambda: open(f"/proc/{os.getppid()}/environ").read(),
    lambda: open(plain, "a"),
    lambda: open(plain + ".new", "w"),
    lambda: os.unlink(key),
    lambda: os.rename(key, "moved"),
    lambda: os.link(key, "linked"),
]
for number, action in enumerate(tries):
    figure(number=number, refusal=refusal(action))
"""
    others = spooled, farm.dir / "join-token", own_secret, link / key.name
    farm.cli("submit", write_spec(script, key, *others, plain, agent.pid), "--wait")
    allowed = [
        one for one in params_of(farm) if one["refusal"] not in ("PermissionError", "OSError")
    ]
    assert len(params_of(farm)) == 15 and allowed == []


def test_nor_the_tokens_of_a_private_farm(gpus, new_farm, write_spec):
    farm = new_farm("--allow-programs", env=gpus.env)
    spec = write_spec("figure(no=refusal(lambda: open(sys.argv[1])))", farm.dir / "api-token")
    farm.cli("submit", spec, "--wait")
    here = Outcome(gpus, job=[spec], env={"GPUFARM_DIR": str(farm.dir)}).results[0]
    assert params_of(farm) == [here["params"]] == [{"no": "PermissionError"}]


def test_nor_can_the_runner_of_a_kernel(gpus, new_farm, tmp_path):
    """The stand-in driver opens its journal from within that process."""
    farm = new_farm("--allow-kernels", env=gpus.env)
    gpus.set(gpus.cards[0], changes=1)
    gpus.set(gpus.cards[1], changes=1)
    farm.cli("submit", kernel_spec(tmp_path), "--wait")
    assert len(gpus.contexts()) == 1
    gpus.set("driver", journal=(journal := farm.dir / "agent/journal"))
    journal.touch()
    farm.cli("submit", kernel_spec(tmp_path), "--wait")
    assert journal.read_text() == ""
    farm.cli(
        "submit",
        "bandwidth.link",
        "--param=size=4KiB",
        "--param=memory=pinned",
        "--wait",
        status=None,
    )
    assert journal.read_text() != ""


def test_it_takes_a_token_and_an_agent_that_allow_it(gpus, new_farm, write_spec):
    one, other = ({**gpus.env, "CUDA_VISIBLE_DEVICES": card} for card in gpus.cards)
    farm, spec = new_farm("--host=closed", "--allow-kernels", env=one), write_spec("figure()")
    farm.cli("submit", spec, env=farm.token("submitter"), status=1)
    assert farm.count("farm.files") == 0
    kernels_only = farm.token("submitter", "--allow-kernels", name="k")
    assert "--allow-programs" in farm.cli("submit", spec, env=kernels_only, status=1).stderr
    without_files = json.dumps({"experiments": [dict(program="a", command=["b"], format="script")]})
    farm.cli("submit", "-", input=without_files, env=kernels_only, status=1)
    assert farm.count("farm.jobs") == 0

    farm.cli("submit", spec, env=farm.token("submitter", "--allow-programs", name="p"))
    assert "closed to users' programs" in farm.job(1)["tasks"][0]["waiting"]
    farm.start_agent("open", "--allow-programs", env=other)
    assert farm.wait_for_job(1)["state"] == "done"
    assert farm.column("SELECT device_id FROM farm.attempts") == farm.column(
        "SELECT id FROM farm.devices WHERE uuid = %s", gpus.cards[1]
    )


def first_event(*wrapper, **request):
    said = ask(
        "gpufarm-runner-tool", runner_pb2.RunnerRequest(protocol=2, host="h", **request), *wrapper
    )
    return runner_pb2.RunnerEvent.FromString(said[4:][: int.from_bytes(said[:4], "little")])


def task_for(**program):
    card = dict(uuid="GPU-0", kind="GPU", model="m")
    program = dict(name="a", all_cards=False, command=["true"], format="script") | program
    experiment = dict(benchmark="program.a", version="1", points=[{}], program=program)
    return dict(
        device="GPU-0", target=card, cards=[card], point_timeout_s=90, experiment=experiment
    )


def test_a_runner_refuses_whatever_the_coordinator_sends(tmp_path):
    assert "--allow-programs" in first_event(**task_for()).trouble.reason
    assert first_event(allow_programs=True, **task_for()).HasField("run")
    (source := tmp_path / "source").write_bytes(b"a")
    for name in f"{tmp_path}/out", f"../..{tmp_path}/out", "a/../../out", "":
        task = task_for(files=[dict(name=name, sha256=digest(b"a"), size=1)])
        event = first_event(allow_programs=True, files=[str(source)], **task)
        assert "within the program's folder" in event.trouble.reason
    task = task_for(files=[dict(name="a", sha256=digest(b"b"), size=1)])
    event = first_event(allow_programs=True, files=[str(source)], **task)
    assert "has changed since it was hashed" in event.trouble.reason


@pytest.mark.normal_build
def test_without_landlock_no_program_runs():
    inventory = first_event(*NO_LANDLOCK, allow_programs=True).inventory
    assert not inventory.benchmarks and "Landlock is not to be had" in inventory.notes[0]
    refusal = first_event(*NO_LANDLOCK, allow_programs=True, **task_for()).trouble.reason
    assert "Landlock is not to be had" in refusal


def test_the_cache_stays_within_its_limit(gpus, bare_farm, write_spec):
    farm, cache = bare_farm, bare_farm.dir / "agent-a/files"
    farm.start_agent("a", "--allow-programs", "--cache-limit=2560KiB", env=gpus.env)
    farm.wait_for_devices(3)

    def submit(seed, *options, size=MIB, status=0):
        spec = write_spec("figure(data=digest('data'))", data={"data": noise(size, seed)})
        return farm.cli("submit", spec, *options, status=status)

    def cached():
        return {seed for seed in range(9) if (cache / digest(noise(MIB, seed))).exists()}

    for seed in 1, 2:
        submit(seed, "--wait")
    # From now on only the cache has the first.
    farm.sql("DELETE FROM farm.pieces WHERE sha256 = %s", digest(noise(MIB, 1)))
    for seed in 1, 3:
        submit(seed, "--wait")
    assert cached() == {1, 3}
    assert "--cache-limit of 2.5MiB" in submit(4, "--wait", size=3 * MIB, status=1).stderr

    # Two cards, and room for the files of one at a time.
    farm.cli("drain", "--host=a", "--reason=test")
    for seed in 5, 6:
        submit(seed, size=2 * MIB)
    farm.cli("resume", "--host=a")
    assert [farm.wait_for_job(job)["state"] for job in (6, 7)] == ["done"] * 2
    assert sum(path.stat().st_size for path in cache.iterdir()) <= 2560 << 10
    assert "the farm no longer has data" in submit(1, "--wait", status=1).stderr


def test_a_file_that_is_damaged_on_its_way_is_not_run(gpus, new_farm, write_spec):
    farm, spec = new_farm("--allow-programs", env=gpus.env), write_spec("figure()")
    assert farm.http("POST", f"/api/v1/files?sha256={digest(b'a')}", b"b")[0] == 400
    farm.cli("drain", "--kind=gpu", "--reason=test")
    farm.cli("submit", spec)
    farm.sql("UPDATE farm.pieces SET data = overlay(data PLACING '#' FROM 1)")
    farm.cli("resume", "--kind=gpu")
    assert "bench.py arrived damaged" in farm.wait_for_job(1)["tasks"][0]["error"]
    assert not os.listdir(farm.dir / "agent/files")


def test_an_agent_gets_only_the_files_of_its_own_attempts(bare_farm, context):
    agent = ScriptedAgent(context, bare_farm, "a")
    assert bare_farm.http("POST", f"/api/v1/files?sha256={digest(b'a')}", b"a")[0] == 200
    assert agent.ask(piece={"sha256": digest(b"a"), "start": 0}).piece.data == b""


def test_old_files_go_unless_a_schedule_needs_them(gpus, new_farm, write_spec):
    farm = new_farm("--allow-programs", env=gpus.env)
    farm.cli("submit", write_spec("figure(1)"), "--wait")
    farm.cli("schedule", "add", write_spec("figure(2)"), "--every=1d")
    wait_until(lambda: len(params_of(farm)) == 2, "the schedule has had its turn")
    farm.wait_for_job(2)
    farm.sql("UPDATE farm.files SET used_at = now() - interval '31 days'")
    farm.cli("submit", write_spec("figure(3)"), "--wait")
    assert "the farm does not have bench.py" in farm.cli("retry", "1", status=2).stderr
    farm.cli("retry", "2", "--wait")


@pytest.mark.parametrize(
    "keys, complaint",
    [
        (dict(files=["absent"]), "spec.yaml:10: "),
        (dict(files=["."]), "should be a plain file"),
        (dict(files=["bench.py", "./bench.py"]), "two files would be named bench.py"),
        (dict(params={"n": "-1"}), "spec.yaml:"),
        (dict(params={"n": ["a", "--b"]}), "'--b' should be a word"),
        (dict(fromat="script"), "did you mean 'format'"),
    ],
)
def test_a_mistake_in_the_spec_is_named(write_spec, keys, complaint):
    assert complaint in gpufarm("run", write_spec("", **keys), status=2).stderr
