"""docker-compose.yml, run from the Dockerfile's images. Grafana's own image is not run."""

import json
import re
import shutil
from string import Template

import pytest
import yaml

from support.compose import Compose, load_compose
from support.containers import Image, Network
from support.installed import check_farm
from support.programs import ROOT, wait_until


@pytest.fixture
def compose(build_image, tmp_path):
    services = load_compose("--profile=gpu")
    with Network(tmp_path, services) as network:
        yield Compose(services, build_image, network)


def figures(container):
    return json.loads(container.run("gpufarm", "results", "--format=json").stdout)


def test_ports_are_on_loopback_and_images_pinned():
    services = load_compose()
    assert set(services) == {"database", "coordinator", "agent", "grafana"}
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 3
    images = [service["image"] for service in services.values() if "build" not in service]
    images += re.findall(r"^ARG \w+=(docker.io.*)", (ROOT / "Dockerfile").read_text(), re.M)
    assert len(images) == 3 and all(re.search(r":\d+\.\d+", image) for image in images)


def test_the_agents_port_can_be_opened():
    ports = load_compose(env={"AGENTS_ADDRESS": "0.0.0.0:7421"})["coordinator"]["ports"]
    assert {port["target"]: port["host_ip"] for port in ports} == {
        7420: "127.0.0.1",
        7421: "0.0.0.0",
    }


def test_a_result_gets_through_and_outlives_the_containers(compose):
    assert compose.up("agent").run("id", "-u").stdout == "10001\n"
    coordinator = compose.up("coordinator")
    assert "docker compose exec coordinator gpufarm dashboard" in coordinator.main.log
    rows = check_farm(coordinator, compose.network)
    assert {row["host"] for row in rows} == {"compose"}
    coordinator.run("gpufarm", "import", "/usr/share/doc/gpufarm/examples/recorded/h100.jsonl")
    before = figures(coordinator)

    compose.down()
    compose.up("agent")
    coordinator = compose.up("coordinator")
    assert figures(coordinator) == before
    assert len(check_farm(coordinator, compose.network)) == 2 * len(rows)
    assert len(json.loads(coordinator.run("gpufarm", "agent", "--format=json").stdout)) == 1


def test_each_farm_has_secrets_of_its_own_and_logs_none(compose):
    volumes = compose.network.folder / "volumes"

    def start_afresh():
        compose.up("agent")
        compose.down()
        files = [*volumes.glob("*-secrets/*"), *volumes.glob("*/*token")]
        secrets = {file.read_text().strip().split(":")[-1] for file in files}
        logs = "".join(log.read_text() for log in compose.network.folder.glob("*.log"))
        assert len(secrets) == 5 and not any(secret in logs for secret in secrets)
        shutil.rmtree(volumes)
        return secrets

    assert not start_afresh() & start_afresh()


def test_health_checks_fail_without_what_the_service_needs(compose):
    compose.up("gpu-agent")
    for needed, name in ("database", "coordinator"), ("coordinator", "gpu-agent"):
        compose.stop(needed)
        container, check = compose.running[name], compose.health_check(name)
        wait_until(lambda: container.run(*check, status=None).returncode, f"{name} is unhealthy")


def test_a_backup_recovers_into_new_volumes(compose):
    compose.up("agent")
    check_farm(compose.up("coordinator"), compose.network)
    before = figures(compose.up("coordinator"))
    compose.up("database").run("gpufarm", "backup", "/var/lib/gpufarm/farm.dump")
    compose.down()
    volumes = compose.network.folder / "volumes"
    dump = (volumes / "database/farm.dump").read_bytes()
    shutil.rmtree(volumes)

    database = compose.up("database")
    (volumes / "database/farm.dump").write_bytes(dump)
    database.run("gpufarm", "recover", "/var/lib/gpufarm/farm.dump")
    assert figures(compose.up("coordinator")) == before


def test_grafana_is_given_a_way_to_read_the_views(compose, build_image):
    compose.up("coordinator")
    image = compose.network.enter_context(Image(build_image("database")))
    (image.root / "run.sh").write_text("#!/bin/sh\nexec env\n")
    (image.root / "run.sh").chmod(0o755)
    grafana = compose.create("grafana", image, user="472:0")
    lines = grafana.run(*compose.services["grafana"]["entrypoint"]).stdout.splitlines()
    env = dict(line.split("=", 1) for line in lines)

    def provisioned(kind):
        text = grafana.run("cat", f"/etc/grafana/provisioning/{kind}/gpufarm.yaml").stdout
        return yaml.safe_load(Template(text).substitute(env))

    [source] = provisioned("datasources")["datasources"]
    url = "postgresql://{user}:{secureJsonData[password]}@{url}/{jsonData[database]}".format(
        **source
    )
    url += f"?sslmode={source['jsonData']['sslmode']}"
    assert grafana.run("psql", url, "-Atc", "SELECT count(*) FROM measurements").stdout == "0\n"
    assert "denied" in grafana.run("psql", url, "-c", "TABLE farm.tokens", status=1).stderr
    [provider] = provisioned("dashboards")["providers"]
    assert "fleet.json" in grafana.run("ls", provider["options"]["path"]).stdout
    assert len(grafana.run("cat", env["GF_SECURITY_ADMIN_PASSWORD__FILE"]).stdout) > 32
