"""What every command has in common: help, exit statuses and plain errors."""

import re

import pytest

from support.programs import BIN, catalogue, free_ports, gpufarm, run

COMMANDS = re.findall(r"^  ([a-z]+)  +[A-Z]", gpufarm("--help").stdout, re.MULTILINE)


def test_the_overview_lists_the_commands():
    assert {"up", "submit", "results"} <= set(COMMANDS)
    assert gpufarm(status=2).stderr == gpufarm("help").stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_with_real_options(command):
    text = gpufarm(command, "--help").stdout
    assert gpufarm("help", command).stdout == text
    options, example = text.split("Example:")
    uses = re.findall(rf"gpufarm {command}\b[^\n|&]*", example)
    assert uses
    assert set(re.findall(r" --[\w-]+", " ".join(uses))) <= set(re.findall(r" --[\w-]+", options))
    assert "--no-such" in gpufarm(command, "--no-such", status=2).stderr


@pytest.mark.parametrize("program", ["gpufarm-agent", "gpufarm-coordinator"])
def test_the_daemons_explain_themselves(program):
    assert "Example:" in run(BIN / program, "--help").stdout
    version = run(BIN / program, "--version").stdout.split()
    assert version == [program, gpufarm("--version").stdout.split()[1]]
    assert run(BIN / program, status=2).stderr.startswith(program)


def test_each_benchmark_can_be_shown():
    assert catalogue()
    for known in catalogue():
        text = gpufarm("benchmarks", known["name"]).stdout
        assert all(entry["name"] in text for entry in known["params"] + known["metrics"])


@pytest.mark.parametrize(
    "args, words",
    [
        (["reslts"], "did you mean 'results'"),
        (["run"], "SPEC is missing"),
        (["run", "a", "b"], "unexpected argument 'b'"),
        (["run", "host.latncy"], "did you mean 'host.latency'"),
        (["run", "absent.yaml"], "absent.yaml: No such file"),
        (["run", "/"], "Is a directory"),
        (["run", "/dev/zero"], "limit of 1MiB"),
        (["run", "-"], "empty"),
        (["run", "host.latency", "--param", "footprnt=4KiB"], "'footprint'"),
        (["run", "host.latency", "--param", "footprint"], "NAME=VALUE"),
        (["run", "host.latency", "--spread", "all"], "unknown spread"),
        (["run", "host.latency", "--model", "\udcff"], "not UTF-8"),
        (["benchmarks", "--format", "xml"], "table, csv, json"),
        (["benchmarks", "--format", "csv", "--format", "json"], "given twice"),
        (["down", "--dir", ""], "--dir: the value is empty"),
        (["job", "first"], "not a job's number"),
        (["jobs", "--limit", "0"], "above 0"),
        (["up", "--listen", "everywhere"], "IPv4"),
    ],
)
def test_bad_usage_exits_2(args, words):
    done = gpufarm(*args, status=2)
    assert words in done.stderr and done.stdout == ""


def test_a_bad_spec_is_refused_alike_here_and_by_a_farm(bare_farm, tmp_path):
    spec = tmp_path / "typo.yaml"
    spec.write_text("experiments:\n  - benchmark: host.latency\n    parms: {}\n")
    said = bare_farm.cli("submit", spec, status=2).stderr
    assert f"{spec}:3: unknown key 'parms'; did you mean 'params'?" in said
    assert gpufarm("run", spec, status=2).stderr == said


def test_a_farm_that_does_not_answer_exits_1():
    url = f"http://127.0.0.1:{free_ports(1)[0]}"
    env = {"GPUFARM_URL": url, "GPUFARM_TOKEN": "token"}
    assert url in gpufarm("jobs", env=env, status=1).stderr
    assert "GPUFARM_TOKEN" in gpufarm("jobs", env={"GPUFARM_URL": url}, status=2).stderr


def test_output_that_is_lost_exits_1():
    done = run("sh", "-c", '"$0" benchmarks >/dev/full', BIN / "gpufarm", status=1)
    assert "cannot write" in done.stderr
