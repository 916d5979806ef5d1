"""Does with docker-compose.yml what Docker would: its commands, variables, volumes and checks."""

import json
import shutil
import signal
from pathlib import Path

from support.containers import TOOLS, Container, Image
from support.programs import ROOT, run


def load_compose(*options, env=None):
    command = TOOLS / "docker-compose", "--env-file=/dev/null", *options, "config", "--format=json"
    # It escapes dollar signs again, so that the output is a Compose file too.
    return json.loads(run(*command, cwd=ROOT, env=env).stdout.replace("$$", "$"))["services"]


class Compose:
    def __init__(self, services, build_image, network):
        self.services, self.build_image, self.network = services, build_image, network
        self.running, self.stop_signals = {}, {}

    def mount(self, volume, image):
        """A new volume takes its owner from the image's folder."""
        source = Path(volume["source"])
        if volume["type"] == "volume":
            source = self.network.folder / "volumes" / source
            if not source.exists():
                source.mkdir(parents=True)
                if (model := image.root / volume["target"][1:]).exists():
                    shutil.chown(source, model.stat().st_uid, model.stat().st_gid)
        assert source.is_dir()
        return source, not volume.get("read_only")

    def create(self, name, image, user):
        service = self.services[name]
        return Container(
            image.root,
            self.network,
            user=user,
            env={**image.env, **service.get("environment", {})},
            mounts={one["target"]: self.mount(one, image) for one in service["volumes"]},
            writable=not service.get("read_only"),
        )

    def up(self, name):
        """Returns once the service is healthy."""
        if name in self.running:
            return self.running[name]
        service = self.services[name]
        for other, need in service.get("depends_on", {}).items():
            assert need["condition"] == "service_healthy"
            self.up(other)
        image = self.network.enter_context(Image(self.build_image(service["build"].get("target"))))
        self.stop_signals[name] = getattr(signal, image.config.get("StopSignal") or "SIGTERM")
        container = self.running[name] = self.create(name, image, image.config["User"])
        container.start(
            self.network.folder / f"{name}.log", *service["command"] or image.config["Cmd"]
        )
        container.wait_until_passes(*self.health_check(name))
        return container

    def health_check(self, name):
        form, *words = self.services[name]["healthcheck"]["test"]
        return words if form == "CMD" else ["sh", "-c", *words]

    def stop(self, name):
        assert self.running.pop(name).stop(self.stop_signals[name]) == 0

    def down(self):
        for name in reversed(list(self.running)):
            self.stop(name)
