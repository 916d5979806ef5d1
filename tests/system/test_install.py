"""What `cmake --install` leaves: the man pages, the completion and the licences."""

import json
import re
import shlex

import pytest

from support.programs import BIN, BUILD, ROOT, gpufarm, run

COMMANDS = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +[A-Z]", gpufarm("--help").stdout, re.MULTILINE)
HELP = {
    **{f"gpufarm-{name.replace(' ', '-')}": [BIN / "gpufarm", *name.split()] for name in COMMANDS},
    **{name: [BIN / name] for name in ("gpufarm", "gpufarm-agent", "gpufarm-coordinator")},
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


def test_all_programs_are_installed_side_by_side(prefix):
    assert {path.name for path in (prefix / "bin").iterdir()} == {p.name for p in BIN.iterdir()}
    done = run(prefix / "bin/gpufarm", "run", "host.latency", "--param=footprint=4KiB", cwd="/")
    assert "host.latency" in done.stdout


def test_each_page_says_all_that_the_help_does(prefix):
    assert {path.stem for path in prefix.glob("share/man/man1/*")} == set(HELP)
    for name, command in HELP.items():
        source = prefix / f"share/man/man1/{name}.1"
        page = run("groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=999n", source)
        assert page.stderr == ""
        said = run(*command, "--help").stdout
        said = re.sub(r"Usage:\s.*|Help Options:\n.*|Application Options:|Example:", "", said)
        words = [set(re.findall(r"[\w$'*~=±-]+", text)) for text in (said, page.stdout)]
        assert words[0] <= words[1], name


@pytest.mark.parametrize(
    "line, offered",
    [
        ("res", {"results", "restore", "resume"}),
        ("help tok", {"token"}),
        ("token ", {"create", "list", "revoke"}),
        ("token create --r", {"--role"}),
        ("token create x -o sp", {"spec.yaml"}),
        ("submit q", {"quick"}),
        ("submit sp", {"spec.yaml"}),
        ("run host.l", {"host.latency"}),
        ("results --benchmark = host.b", {"host.bandwidth"}),
        ("up --dir ", {"farm"}),
        ("up --dir =", {"farm"}),
        ("submit --name ", set()),
        ("submit --wait q", {"quick"}),
        ("nonsense --", set()),
    ],
)
def test_bash_completes(prefix, tmp_path, line, offered):
    (tmp_path / "spec.yaml").touch()
    (tmp_path / "farm").mkdir()
    words = ["gpufarm", *line.split(" ")]
    script = f"""
        . {prefix}/share/bash-completion/completions/gpufarm
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _gpufarm
        echo "${{COMPREPLY[@]}}"
    """
    done = run("bash", "-c", script, cwd=tmp_path)
    assert (set(done.stdout.split()), done.stderr) == (offered, "")


def test_each_package_in_the_dashboard_has_its_licence(prefix):
    locked = json.loads((ROOT / "dashboards/package-lock.json").read_text())["packages"]
    bundled = {
        f"{path.rpartition('node_modules/')[2]} {package['version']}"
        for path, package in locked.items()
        if path and "esbuild" not in path and not package.get("dev")
    }
    text = (prefix / "share/doc/gpufarm-coordinator/dashboard-licences").read_text()
    assert set(re.findall(r"^==== (.*) ====$", text, re.MULTILINE)) == bundled
