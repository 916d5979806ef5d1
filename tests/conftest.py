"""Fixtures for tests of whole programs. $GPUFARM_BUILD names the build to test, and
$GPUFARM_TEST_SERVER a database server to use in place of each farm's own."""

import itertools
import os
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
import zmq

pytest.register_assert_rewrite("support")

from support.browser_engines import Chromium, Firefox  # noqa: E402
from support.farm import Farm  # noqa: E402
from support.programs import BIN, BUILD  # noqa: E402
from support.scripted_rig import ScriptedRig  # noqa: E402
from support.server import Server  # noqa: E402
from support.stand_in_gpus import StandInGpus  # noqa: E402

sys.path.insert(0, str(BUILD / "tests"))
SERVER_URL = os.environ.get("GPUFARM_TEST_SERVER")


def pytest_runtest_setup(item):
    """A test that lacks what it needs is skipped, but in CI, which has to run them all."""
    needed = [path for marker in item.iter_markers("needs") for path in marker.args]
    if item.get_closest_marker("cuda"):
        needed.append(BIN / "gpufarm-runner-cuda")
    for path in needed:
        if not path.exists():
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"there is no {path}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "engine" in item.fixturenames or item.path.name == "test_sass.py":
            item.add_marker("normal_build")


@contextmanager
def public_folder(mode):
    """Unlike pytest's own folders, one that other users can reach."""
    with tempfile.TemporaryDirectory(prefix="gpufarm-test-") as folder:
        os.chmod(folder, mode)
        yield Path(folder)


def take_reports(folder):
    text = ""
    for report in folder.iterdir():
        text += report.read_text(errors="replace")
        report.unlink()
    return text


@pytest.fixture(scope="session", autouse=True)
def report_folder(tmp_path_factory):
    """Keeps the user's own farm and GPUs out of reach, and collects the sanitizers'
    reports in files, since nobody sees the exit status of a daemon or a runner."""
    with public_folder(0o1777) as folder, pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GPUFARM_", "PG")):
                patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        # The judge's queries would confuse the tests that count who waits for a lock.
        patch.setenv("GPUFARM_ALERTS", "false")
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        patch.setenv("G_SLICE", "always-malloc")
        patch.setenv("G_DEBUG", "fatal-criticals")
        log = f"log_path={folder}/report"
        patch.setenv("ASAN_OPTIONS", f"{log}:handle_abort=1:handle_sigtrap=1")
        patch.setenv("UBSAN_OPTIONS", f"{log}:print_stacktrace=1")
        yield folder
        assert not (reports := take_reports(folder)), reports


@pytest.fixture(autouse=True)
def sanitizer_reports(report_folder):
    """Fails the test if any process wrote a report. Calling it takes those so far."""
    yield lambda: take_reports(report_folder)
    assert not (reports := take_reports(report_folder)), reports


@pytest.fixture
def open_folder():
    with public_folder(0o755) as folder:
        yield folder


@pytest.fixture(scope="session")
def given_server(report_folder):
    return Server(SERVER_URL) if SERVER_URL else None


@pytest.fixture(scope="session")
def template(tmp_path_factory, given_server):
    farm = Farm(tmp_path_factory.mktemp("template") / "farm")
    on_citus = given_server and given_server.workers
    with ExitStack() as stack:
        if given_server:
            farm.use(given_server.create_database())
            stack.callback(farm.remove_data)
        if on_citus:
            farm.database.add_workers()
        stack.callback(farm.down)
        farm.up("--no-agent")
        if on_citus:
            farm.database.distribute()
        if not given_server:
            # Tests kill processes, never the machine, so they need not wait for the disk.
            farm.sql("ALTER SYSTEM SET fsync = off")
        farm.down()
        yield farm


@contextmanager
def farm_maker(template, folder):
    numbers = itertools.count()

    def make(*options, env=None):
        farm = Farm(folder / f"farm-{next(numbers)}").copy_from(template)
        stack.callback(farm.remove_data)
        stack.callback(farm.down)
        farm.up(*options, env=env)
        return farm

    with ExitStack() as stack:
        yield make


@pytest.fixture
def new_farm(template, tmp_path):
    """Starts an empty farm with these options of `gpufarm up`, for one test."""
    with farm_maker(template, tmp_path) as make:
        yield make


@pytest.fixture(scope="module")
def new_module_farm(template, tmp_path_factory):
    """The same, for a farm that a module's tests share and only read."""
    with farm_maker(template, tmp_path_factory.mktemp("shared")) as make:
        yield make


@pytest.fixture
def farm(new_farm):
    """PostgreSQL, a coordinator, and an agent that offers the host "bench"."""
    return new_farm("--host", "bench")


@pytest.fixture
def bare_farm(new_farm):
    """A farm with no agent."""
    return new_farm("--no-agent")


@pytest.fixture
def new_rig(tmp_path):
    def make(*devices, prefix="SCRIPTED", **script):
        return ScriptedRig(tmp_path / f"rig-{prefix}", *devices, prefix=prefix, **script)

    return make


@pytest.fixture
def new_gpus(tmp_path, monkeypatch):
    """So many stand-in cards, which CUDA_VISIBLE_DEVICES does not hide."""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    return lambda count: StandInGpus(tmp_path / "gpus", count)


@pytest.fixture
def context():
    context = zmq.Context()
    context.setsockopt(zmq.LINGER, 0)
    yield context
    context.destroy()


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(one, id=one.__name__.lower(), marks=pytest.mark.needs(*one.programs))
        for one in (Chromium, Firefox)
    ],
)
def engine(request, tmp_path_factory):
    with closing(request.param(tmp_path_factory.mktemp("downloads"))) as browser:
        yield browser


@pytest.fixture
def browser(engine, new_farm):
    """Fails the test for a request off the origin, or an error that it did not take itself.
    It depends on `new_farm` so that a page, which polls, is left before its farm stops."""
    engine.start_afresh()
    yield engine
    errors, requests = engine.errors(), engine.requests()
    engine.driver.get("about:blank")
    assert errors == []
    assert [url for url in requests if not url.startswith(f"{engine.origin}/")] == []
