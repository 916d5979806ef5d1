"""Farms that judge, recorded cards of these days, and receivers on loopback."""

import json
import shutil
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from recorded_cards import DAY_US, FIRST_DAY_US

from support.programs import PATIENCE_S, Background, free_ports, wait_until
from support.racks import Files, edited, healthy

ALERTS_ON = {"GPUFARM_ALERTS": "true"}
ALERTMANAGER = Path(shutil.which("prometheus-alertmanager") or "/usr/bin/prometheus-alertmanager")
NOW = (time.time_ns() // 1000 - FIRST_DAY_US) / DAY_US
JUDGE = (
    "SELECT pid FROM pg_locks WHERE objid = hashtext('gpufarm judge')::oid"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
REMAP_FAILED = {"row_remap_failed": 1}


def card(host, index=0, ago=0.01, loss=None, readings=None, properties=None, **device):
    """A round of a recorded H200, so many days ago, in a slot of its own."""
    records = healthy(index, host, day=NOW - ago, turn=int(ago) % 6, loss=loss, **device)
    slot = {"pci": f"0000:{index + 1}A:00.0"}
    return edited(records, start=readings, properties={**slot, **(properties or {})})


def alerts(farm, query=""):
    status, reply = farm.http("GET", f"/api/v1/alerts?{query}")
    assert status == 200, reply
    return reply["rows"]


def settle(farm):
    """Waits until every result is judged, and the alerts have followed."""
    wait_until(lambda: farm.count("farm.unjudged") == 0, "all is judged")
    [then] = farm.column("SELECT now()")
    asks_again = f"pid IN ({JUDGE}) AND query ~ 'waited longest' AND query_start > '{then}'"
    wait_until(lambda: farm.count(f"pg_stat_activity WHERE {asks_again}"), "that round is over")


def bring(farm, *rounds):
    farm.cli("import", Files(farm.dir).write([record for one in rounds for record in one]))


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes
    time: float

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Keeps each request. `answer` gives the status for one, and its headers."""

    def __init__(self):
        [self.port] = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        self.requests = []
        self.answer = lambda request: (200, {})
        self.start()

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                request = Request(self.path, dict(self.headers), body, time.monotonic())
                receiver.requests.append(request)
                status, headers = receiver.answer(request)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()

            def log_message(self, *unused):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def wait_for(self, count):
        wait_until(lambda: len(self.requests) >= count, f"{count} requests have come")
        return self.requests


class Alertmanager:
    def __init__(self, folder):
        [self.port] = free_ports(1)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.port}"
        folder.mkdir()
        (folder / "config.yml").write_text("{route: {receiver: none}, receivers: [{name: none}]}")
        self.start()

    def start(self):
        self.process = Background(
            self.folder / "log",
            ALERTMANAGER,
            f"--config.file={self.folder}/config.yml",
            f"--storage.path={self.folder}",
            f"--web.listen-address=127.0.0.1:{self.port}",
            "--cluster.listen-address=",
        )
        self.process.wait_for_log("Listening on")

    def close(self):
        self.process.kill()
        self.process.exit_status()

    def firing(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}/api/v2/alerts", timeout=PATIENCE_S) as reply:
            return json.load(reply)

    def wait_for(self, label, values):
        def has_them():
            firing = self.firing()
            return sorted(one["labels"][label] for one in firing) == sorted(values) and [firing]

        return wait_until(has_them, f"Alertmanager has {values}")[0]
