"""The shipped sbatch script, on a real Slurm. Needs root, slurm-wlm and munge."""

import os
import tempfile
from pathlib import Path

import pytest

from support.programs import BIN, ROOT, free_ports, wait_until
from support.scripted_rig import HANG, gpu, sizes_in_kib, sweep
from support.slurm import slurm_cluster
from support.stand_in_gpus import StandInGpus, link_job

NODES = "node1", "node2"
needs_cuda_runner = pytest.mark.skipif(
    not (BIN / "gpufarm-runner-cuda").exists(), reason="no CUDA runner"
)


@pytest.fixture(scope="module")
def slurm():
    # Its sockets need a short path, and munged one that everyone can reach.
    with tempfile.TemporaryDirectory(prefix="gpufarm-slurm-") as folder:
        os.chmod(folder, 0o755)
        with slurm_cluster(Path(folder), NODES, gpus=4) as cluster:
            yield cluster


@pytest.fixture
def farm(bare_farm):
    return bare_farm


class Allocation:
    def __init__(self, slurm, home, *command, env):
        env = {"HOME": str(home), "XDG_STATE_HOME": "", "PATH": f"{BIN}:/usr/bin:/bin", **env}
        self.slurm = slurm
        self.id = slurm.run("sbatch", "--parsable", *command, env=env, cwd=home)
        self.log_path = home / f"gpufarm-agents-{self.id}.log"

    @property
    def log(self):
        return self.log_path.read_text() if self.log_path.exists() else ""

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log, repr(text))

    def cancel(self):
        self.slurm.run("scancel", self.id)

    def run_out_of_time(self):
        self.slurm.run("scontrol", "update", f"JobId={self.id}", "EndTime=now+2")

    def end(self):
        return self.slurm.wait_for_end(self.id)


@pytest.fixture
def allocate(slurm, farm, tmp_path):
    """Submits the script, as a user whose home folder all nodes share."""

    def submit(*sbatch_options, agent=(), port=None, env=None):
        script = ROOT / "deploy/slurm/agents.sbatch"
        address = f"--coordinator=127.0.0.1:{port or farm.port('agents')}"
        token = f"--join-token-file={farm.dir}/join-token"
        command = *sbatch_options, script, address, token, *agent
        return Allocation(slurm, tmp_path, *command, env=env or {})

    yield submit
    slurm.cancel_all()


@pytest.fixture
def gpus(tmp_path):
    return StandInGpus(tmp_path / "gpus", 4)


def test_a_job_completes_on_each_node_and_idle_agents_end_the_allocation(farm, allocate):
    first = allocate("--nodes=2")
    farm.wait_for_devices(2)
    first.cancel()
    assert first.end() == "CANCELLED"
    farm.wait_for_devices(0)

    farm.cli("submit", "host.latency", "--param=footprint=4KiB", "--spread=each")
    assert allocate("--nodes=2", env={"GPUFARM_IDLE_LIMIT": "5s"}).end() == "COMPLETED"
    assert farm.job(1)["state"] == "done"
    assert {row["host"] for row in farm.json("results")} == set(NODES)
    assert farm.count("farm.agents") == 2


def test_an_agent_that_fails_does_not_end_the_others(farm, allocate, tmp_path):
    damaged = tmp_path / ".local/state/gpufarm/node1/0/identity"
    damaged.parent.mkdir(parents=True)
    damaged.write_text("rubbish")
    allocation = allocate("--nodes=2", env={"GPUFARM_IDLE_LIMIT": "5s"})
    assert allocation.end() == "FAILED"
    assert "is damaged" in allocation.log and "the idle limit is reached" in allocation.log


@needs_cuda_runner
def test_the_script_can_check_each_node_instead(farm, allocate, gpus):
    allocation = allocate("--nodes=2", "--gpus-per-node=1", agent=["--check"], env=gpus.env)
    assert allocation.end() == "COMPLETED"
    assert allocation.log.count("the farm admits") == 2 and farm.count("farm.agents") == 0


@needs_cuda_runner
def test_allocations_on_one_node_use_only_their_own_gpus(farm, allocate, gpus):
    env = {**gpus.env, "CUDA_VISIBLE_DEVICES": "0,1,2,3"}
    first = allocate("--nodelist=node1", "--gpus-per-node=2", env=env)
    farm.wait_for_devices(3)
    second = allocate("--nodelist=node1", "--gpus-per-node=1", env=env)
    allocate("--nodelist=node2", env=env).wait_for_log("no GPU is offered")
    farm.wait_for_devices(5)

    in_cuda_order = gpus.cards[::-1]
    assert [card for card in in_cuda_order if card in first.log] == in_cuda_order[:2]
    assert [card for card in in_cuda_order if card in second.log] == in_cuda_order[2:3]
    farm.cli("submit", *link_job(1), "--spread=each", "--wait")
    assert sorted(gpus.contexts()) == sorted(in_cuda_order[:3])


@pytest.mark.parametrize(
    "stop, state", [(Allocation.cancel, "CANCELLED"), (Allocation.run_out_of_time, "TIMEOUT")]
)
def test_ending_the_allocation_mid_task_loses_no_finished_point(
    farm, allocate, new_rig, stop, state
):
    rig = new_rig(gpu(["measure", "wait second", "measure", HANG]))
    allocation = allocate("--nodelist=node1", env=rig.env)
    farm.wait_for_devices(1)
    # So that the points are still the agent's to deliver when Slurm ends it.
    with farm.stalled("INSERT ON farm.runs"):
        farm.cli("submit", *sweep(5))
        wait_until(farm.blocked, "the first point is on its way")
        rig.open_gate("second")
        rig.wait_for_hang()
        stop(allocation)
        allocation.wait_for_log("the agent was stopped")
    assert allocation.end() == state
    assert sorted(sizes_in_kib(farm.measured())) == [1, 2, 3]
    [task] = farm.job(1)["tasks"]
    assert (task["state"], task["failures"]) == ("queued", 0)

    allocate("--nodelist=node1", env=rig.env)
    assert farm.wait_for_job(1)["state"] == "done"
    assert rig.sizes_asked() == [[1, 2, 3, 4, 5], [4, 5]]


def test_a_returning_node_delivers_what_it_could_not_before(farm, allocate, new_rig):
    rig = new_rig(gpu(["wait go", "measure", HANG]))
    allocation = allocate("--nodelist=node2", env=rig.env)
    farm.wait_for_devices(1)
    farm.cli("submit", *sweep(3))
    rig.wait_for_starts(1)
    farm.kill("coordinator")
    rig.open_gate("go")
    rig.wait_for_hang()
    allocation.cancel()
    assert allocation.end() == "CANCELLED" and "results stay in" in allocation.log

    farm.up("--no-agent")
    allocate("--nodelist=node2", env=rig.env)
    assert farm.wait_for_job(1)["state"] == "done"
    assert rig.sizes_asked() == [[1, 2, 3], [3]] and farm.count("farm.agents") == 1
    assert sorted(sizes_in_kib(farm.measured())) == [1, 2, 3]


def test_nodes_with_no_route_say_so_and_can_measure_into_files(farm, allocate, slurm, tmp_path):
    allocation = allocate(port=free_ports(1)[0], env={"GPUFARM_IDLE_LIMIT": "1s"})
    assert allocation.end() == "FAILED" and "no coordinator has served" in allocation.log

    options = '--as-host "$SLURMD_NODENAME" -o "$SLURMD_NODENAME.jsonl"'
    measure = f'"$0" run host.latency --param footprint=4KiB {options}'
    slurm.run("srun", "--nodes=2", "sh", "-c", measure, BIN / "gpufarm", cwd=tmp_path)
    farm.cli("import", *(tmp_path / f"{node}.jsonl" for node in NODES))
    assert {row["host"] for row in farm.json("results")} == set(NODES)
