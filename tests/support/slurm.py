"""A real Slurm cluster on loopback, with its own munge key, ports and state."""

import getpass
import os
import secrets
from contextlib import ExitStack, contextmanager

from support.programs import Background, free_ports, run, wait_until

SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port}
SlurmUser={user}
SlurmdUser={user}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
GresTypes=gpu
ReturnToService=2
# What a site may set, and would end the other agents when one leaves.
KillOnBadExit=1
WaitTime=1
PartitionName=all Nodes=ALL Default=YES
"""
NODE = "NodeName={} NodeAddr=127.0.0.1 NodeHostname={} Port={} CPUs=2 Gres=gpu:{}\n"
# Slurm wants a device file for each GPU, and with no cgroups only names them.
DEVICE_FILES = "/dev/null", "/dev/zero", "/dev/full", "/dev/urandom"


class Slurm:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def run(self, *command, env=None, **options):
        return run(*command, env={**self.env, **(env or {})}, **options).stdout.strip()

    def configure(self, nodes, gpus, more):
        host = os.uname().nodename.split(".")[0]
        port, *node_ports = free_ports(1 + len(nodes))
        settings = SETTINGS.format(host=host, port=port, user=getpass.getuser(), folder=self.folder)
        lines = [NODE.format(node, host, port, gpus) for node, port in zip(nodes, node_ports)]
        (self.folder / "slurm.conf").write_text("".join(lines) + settings + more)
        (self.folder / "gres.conf").write_text(f"Name=gpu File={','.join(DEVICE_FILES[:gpus])}\n")
        (self.folder / "munge.key").touch(0o600)
        (self.folder / "munge.key").write_bytes(secrets.token_bytes(128))
        for name in "state", *nodes:
            (self.folder / name).mkdir()

    def state(self, job):
        return self.run("squeue", "--noheader", "--states=all", f"--jobs={job}", "--format=%T")

    def wait_for_end(self, job):
        under_way = "PENDING", "CONFIGURING", "RUNNING", "COMPLETING"
        wait_until(lambda: self.state(job) not in under_way, f"Slurm's job {job} ends")
        return self.state(job)

    def cancel_all(self):
        self.run("scancel", "--partition=all")
        wait_until(lambda: not self.run("squeue", "--noheader"), "Slurm's queue is empty")


@contextmanager
def slurm_cluster(folder, nodes, gpus, more_settings=""):
    slurm = Slurm(folder)
    slurm.configure(nodes, gpus, more_settings)
    with ExitStack() as stack:

        def start(name, *command):
            stack.callback(Background(folder / f"{name}.log", *command, env=slurm.env).stop)

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        socket = folder / "munge.socket"
        start("munged", "/usr/sbin/munged", "--foreground", f"--socket={socket}", *files)
        wait_until(socket.exists, "munged listens")
        start("slurmctld", "/usr/sbin/slurmctld", "-D")
        for node in nodes:
            start(node, "/usr/sbin/slurmd", "-D", "-N", node)
        states = "sinfo", "--noheader", "--format=%T"
        wait_until(lambda: slurm.run(*states, status=None) == "idle", "the nodes are idle")
        stack.callback(slurm.cancel_all)
        yield slurm
