"""The agent's side of proto/agent.proto, one request at a time."""

import base64
import time
import uuid

import zmq
from proto import agent_pb2
from zmq.utils.monitor import recv_monitor_message

from support.programs import PATIENCE_S, benchmark
from support.scripted_rig import MODEL

OK, RETRY, REJECTED, DENIED, WAKE, FAILED = map(
    agent_pb2.Reply.Status.Value, "OK RETRY REJECTED DENIED WAKE FAILED".split()
)
HANDSHAKE_EVENTS = (
    zmq.EVENT_HANDSHAKE_SUCCEEDED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)


def read_join_token(farm, name="join-token"):
    """The farm's public key, and the secret key that may enrol."""
    keys = base64.b64decode((farm.dir / name).read_text().split(".")[1])
    return keys[:40], keys[40:]


class Connection:
    """With no secret key it speaks plain text."""

    def __init__(self, context, farm, secret, route=None, port=None):
        self.sequence = 0
        self.socket = context.socket(zmq.DEALER)
        self.socket.rcvtimeo = PATIENCE_S * 1000
        self.socket.routing_id = route or str(uuid.uuid4()).encode()
        if secret:
            self.socket.curve_serverkey = read_join_token(farm)[0]
            self.socket.curve_publickey = zmq.curve_public(secret)
            self.socket.curve_secretkey = secret
        self.monitor = self.socket.get_monitor_socket(HANDSHAKE_EVENTS, f"inproc://{uuid.uuid4()}")
        self.monitor.rcvtimeo = self.socket.rcvtimeo
        self.socket.connect(f"tcp://127.0.0.1:{port or farm.port('agents')}")
        self.handshake = recv_monitor_message(self.monitor)
        self.socket.disable_monitor()

    def receive(self):
        return agent_pb2.Reply.FromString(self.socket.recv())

    def send(self, data):
        self.socket.send(data)
        return self.answer()

    def answer(self):
        while (reply := self.receive()).status == WAKE:
            pass
        return reply

    def pack(self, protocol=1, **body):
        self.sequence += 1
        request = agent_pb2.Request(protocol=protocol, sequence=self.sequence, **body)
        return request.SerializeToString()

    def ask(self, **body):
        reply = self.send(self.pack(**body))
        assert reply.sequence == self.sequence
        return reply


class ScriptedAgent(Connection):
    """Enrols, and offers one make-believe GPU for latency.global."""

    def __init__(self, context, farm, device, host="h", model=MODEL, arch="sm_0"):
        public, self.secret = zmq.curve_keypair()
        joiner = Connection(context, farm, read_join_token(farm)[1])
        assert joiner.ask(enrol={"public_key": public}).status == OK
        super().__init__(context, farm, self.secret)
        self.host = host
        self.device = {"uuid": device, "kind": "GPU", "model": model, "arch": arch}
        assert self.hello().status == OK

    def hello(self, version=None, labels=None, devices=None):
        name = "latency.global"
        offer = {"name": name, "version": version or benchmark(name)["version"]}
        inventory = {"devices": devices or [self.device], "benchmarks": [offer]}
        fields = [{"name": key, "text": text} for key, text in (labels or {}).items()]
        hello = dict(host=self.host, gpufarm_version="0", inventory=inventory, labels=fields)
        return self.ask(hello=hello)

    def poll(self, *attempts, idle=False):
        devices = [self.device["uuid"]] if idle else []
        reply = self.ask(poll={"attempts": attempts, "idle_devices": devices})
        assert reply.status == OK, reply.reason
        return reply.orders

    def claim(self):
        [assignment] = self.poll(idle=True).assignments
        return assignment

    def compose(self, assignment, points=slice(None), end=None):
        """A report on some of the assignment's points, as a new run."""
        experiment, now_us = assignment.experiment, time.time_ns() // 1000
        metric = benchmark(experiment.benchmark)["metrics"][0]
        report = agent_pb2.Report(
            attempt=assignment.attempt,
            run={"id": str(uuid.uuid4()), "time_us": now_us, "device": self.device},
            end={"outcome": end} if end else None,
        )
        for point in experiment.points[points]:
            report.results.add(
                benchmark=experiment.benchmark,
                version=experiment.version,
                params=point.params,
                time_us=now_us,
                status="MEASURED",
            ).figures.add(metric=metric["name"], unit=metric["unit"], better="LOWER", value=100)
        return report

    def report(self, *args, **options):
        return self.ask(report=self.compose(*args, **options)).status

    def work(self):
        """Does all the tasks that it can get, and returns their jobs' numbers."""
        jobs = []
        while assignments := self.poll(idle=True).assignments:
            assert self.report(assignments[0], end="FINISHED") == OK
            jobs.append(assignments[0].job)
        return jobs
