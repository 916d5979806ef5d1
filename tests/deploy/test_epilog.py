"""The shipped epilog and check-idle-nodes, on a real Slurm. Needs root, slurm-wlm and munge."""

import os
import shlex
import tempfile
from pathlib import Path

import pytest

from support.programs import BIN, ROOT, run, wait_until
from support.slurm import slurm_cluster
from support.stand_in_gpus import StandInGpus

pytestmark = pytest.mark.cuda
SCRIPTS = ROOT / "deploy/slurm"


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory(prefix="gpufarm-slurm-") as name:
        os.chmod(folder := Path(name), 0o755)
        (epilog := folder / "epilog").write_text(
            f"#!/bin/sh\nGPUFARM_EPILOG_CONF={folder}/epilog.conf exec {SCRIPTS}/epilog\n"
        )
        epilog.chmod(0o755)
        with slurm_cluster(folder, ("node1", "node2"), 2, f"Epilog={epilog}\n") as slurm:
            yield slurm


class Site:
    """Both nodes have the same two stand-in cards, of which Slurm's first is GPU 1."""

    def __init__(self, slurm, farm, folder):
        self.slurm, self.farm, self.log = slurm, farm, folder / "epilog.log"
        self.gpus = StandInGpus(folder / "gpus", 2)
        self.gpus.set("driver", tells_index=1)
        self.suite, self.baseline = self.gpus.hook_options()
        self.env = {**self.gpus.env, **farm.env, "XDG_STATE_HOME": str(folder)}
        self.env["PATH"] = f"{BIN}:/usr/bin:/bin"
        self.configure(self.baseline)

    def configure(self, options):
        lock = self.log.with_suffix(".lock")
        values = {**self.env, "log": self.log, "lock": lock, "suite": self.suite}
        lines = [f"{name}={shlex.quote(str(value))}\n" for name, value in values.items()]
        (self.slurm.folder / "epilog.conf").write_text("".join(lines) + f"options=({options})\n")

    def state(self, node="node1"):
        return self.slurm.run("sinfo", "--noheader", f"--nodes={node}", "--format=%T %E")

    def after_a_job(self, gpus):
        self.slurm.run("srun", "--nodelist=node1", *[f"--gres=gpu:{gpus}"] * (gpus > 0), "true")
        wait_until(lambda: not self.slurm.run("squeue", "--noheader"), "the epilog ends")
        return self.state()


@pytest.fixture
def site(cluster, bare_farm, tmp_path):
    yield Site(cluster, bare_farm, tmp_path)
    cluster.cancel_all()
    cluster.run("scontrol", "update", "NodeName=node[1-2]", "State=UNDRAIN", status=None)


def test_a_bad_card_drains_its_node_with_the_reason(site):
    site.gpus.set(site.gpus.cards[0], field_145=1)
    assert site.after_a_job(gpus=0) == site.after_a_job(gpus=1) == "idle none"
    assert site.gpus.contexts() == [site.gpus.cards[1]]
    assert site.after_a_job(gpus=2).startswith("drained gpufarm: node1 GPU 0 row_remap_failed is 1")
    assert site.farm.json("runs")[0]["tags"] == {"shared_host": "true"}
    failing, _ = site.farm.json("check", site.baseline, status=3)
    assert (failing["host"], failing["index"], failing["action"]) == ("node1", 0, "return")


def test_a_card_that_is_gone_drains_its_node(site):
    site.gpus.pull(site.gpus.cards[0])
    assert site.after_a_job(gpus=2).startswith("drained gpufarm: ")


def test_healthy_and_busy_cards_and_a_broken_setup_drain_nothing(site):
    assert site.after_a_job(gpus=2) == "idle none" and not site.log.exists()
    site.gpus.set(site.gpus.cards[0], tenants=1)
    assert site.after_a_job(gpus=2) == "idle none"
    assert "node1 GPU 0 busy: 1 other process is using it: a.out" in site.log.read_text()
    site.farm.kill("coordinator")
    assert site.after_a_job(gpus=1) == "idle none"
    site.configure("--misspelt")
    assert site.after_a_job(gpus=1) == "idle none" and "misspelt" in site.log.read_text()


def test_only_idle_nodes_are_checked(site, tmp_path):
    def check(status):
        command = SCRIPTS / "check-idle-nodes", site.suite, site.baseline
        return run(*command, env={**site.env, **site.slurm.env}, status=status).stdout

    site.slurm.run("sbatch", "--nodelist=node1", "--wrap=sleep infinity", cwd=tmp_path)
    wait_until(lambda: not site.state().startswith("idle"), "the job starts")
    assert check(status=0) == "node2: GPU OK: 2 cards: 2 pass\n"
    assert {row["host"] for row in site.farm.json("results")} == {"node2"}

    wait_until(lambda: site.state("node2") == "idle none", "the epilog ends")
    site.gpus.set(site.gpus.cards[0], field_145=1)
    assert check(status=1).startswith("node2: GPU CRITICAL: node2 GPU 0 row_remap_failed")
    wait_until(lambda: site.state("node2").startswith("drained"), "its epilog drains the node")
    assert check(status=0) == ""
