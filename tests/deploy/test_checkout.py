"""The README's commands, on the last commit, in a bare Debian with nothing installed by hand."""

import shutil

import pytest

from support.containers import BUILD_PATIENCE_S, Container, Image
from support.installed import VISITOR, add_visitor, check_private_farm
from support.programs import ROOT, run


def shell(container, checkout, line):
    return container.run("sh", "-ec", line, cwd=checkout, timeout=2 * BUILD_PATIENCE_S).stdout


def clone(system, checkout):
    run("git", "clone", ROOT.as_uri(), system / checkout[1:])
    return checkout


@pytest.fixture(scope="module")
def system(debian):
    """After root has run quickstart in /root/gpufarm."""
    with Image(debian) as image:
        with Container(image.root, env={"HOME": "/root"}) as container:
            checkout = clone(image.root, "/root/gpufarm")
            shell(container, checkout, "scripts/quickstart; build/bin/gpufarm down")
        yield image.root


def test_an_ordinary_user_builds_installs_and_needs_the_checkout_no_more(system, network):
    visitor = add_visitor(system)
    checkout = clone(system, "/home/visitor/gpufarm")
    run("chown", "-R", VISITOR, system / checkout[1:])
    with Container(system, **visitor) as container:
        printed = shell(container, checkout, "scripts/quickstart; build/bin/gpufarm down")
        assert "h200.jsonl" in printed and "B200 (published)" in printed
        shell(container, checkout, "cmake --install build --prefix ~/.local")
    shutil.rmtree(system / checkout[1:])
    shutil.rmtree(system / "home/visitor/.local/share/gpufarm")

    container = Container(system, network, **visitor)
    check_private_farm(container, network, "/home/visitor/.local/bin/gpufarm")


def test_the_everyday_tests_install_all_they_need(system):
    with Container(system, env={"HOME": "/root"}) as container:
        assert " passed" in shell(container, "/root/gpufarm", "scripts/test")
