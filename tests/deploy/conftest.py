"""The Dockerfile's images, built on a Debian from debootstrap, so that no registry is needed."""

import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support.containers import BUILD_PATIENCE_S, KEPT, TOOLS, Image, Network, buildah
from support.programs import ROOT, run


def provide_image(name, fill):
    if buildah("inspect", "--type=image", name, status=None).returncode != 0:
        with Image("scratch") as empty:
            fill(empty.root)
            buildah("commit", empty.copy, name)
    return name


def bootstrap(root):
    mirror = os.environ.get("DEBIAN_MIRROR", "").split()
    with tempfile.TemporaryDirectory(dir=KEPT) as folder:
        command = "debootstrap", "--variant=minbase", "bookworm", folder, *mirror
        run("unshare", "--mount", *command, timeout=BUILD_PATIENCE_S)
        run("cp", "-aT", folder, root)
    root.chmod(0o755)
    # As in Debian's own image, packages start no services.
    (policy := root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    policy.chmod(0o755)
    # A site's proxy may sign for the registries.
    if (authorities := Path("/usr/local/share/ca-certificates")).exists():
        shutil.copytree(authorities, root / authorities.relative_to("/"))


def hold_micromamba(root):
    run(
        "install", "-D", shutil.which("micromamba") or TOOLS / "micromamba", root / "bin/micromamba"
    )


@pytest.fixture(scope="session")
def debian():
    return provide_image("localhost/debian", bootstrap)


@pytest.fixture(scope="session")
def build_image(debian):
    """Builds a stage, or else the last, and returns the image's name."""
    arguments = {
        "BASE": debian,
        "MICROMAMBA": provide_image("localhost/micromamba", hold_micromamba),
        "CMAKE_OPTIONS": "-DGPUFARM_CUDA_ARCHITECTURES=90",
    }

    @functools.cache
    def build(stage=None):
        name = f"localhost/gpufarm-{stage or 'last'}"
        options = [f"--build-arg={key}={value}" for key, value in arguments.items()]
        options += [f"--target={stage}"] if stage else []
        how = "--isolation=chroot", "--format=docker", "--layers", "--pull-never"
        buildah("build", *how, *options, f"--tag={name}", ROOT)
        return name

    yield build
    buildah("rmi", "--prune")


@pytest.fixture
def network(tmp_path):
    with Network(tmp_path) as network:
        yield network
