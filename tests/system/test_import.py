import copy
import json

import pytest

from support.programs import benchmark
from support.result_files import file_of, result, run, store


def rich_file():
    measured = result(0.1, {"n": 3, "s": "é", "x": 2.5}, low=0.05, high=7, samples=[0.05, 0.1, 7])
    measured["result"]["figures"][0]["flags"] = ["noisy", "throttled"]
    measured["result"]["facts"] = {"registers": 32, "share": 0.25}
    measured["result"]["telemetry"] = {"power_w": 312.7, "throttle_reasons": "none"}
    unsupported = result(params={"n": 4}, day=2)
    del unsupported["result"]["figures"]
    unsupported["result"].update(status="unsupported", reason="needs sm_90")
    first = run(arch="sm_80", driver="1.2", properties={"ecc": "on", "sms": 108})
    first["run"]["excluded"] = "the fan had failed"
    return file_of(first, measured, unsupported)


@pytest.fixture(scope="module")
def empty(new_module_farm):
    return new_module_farm("--no-agent")


def test_a_file_comes_out_as_it_went_in(new_farm, tmp_path):
    text, farms = rich_file(), [new_farm("--no-agent"), new_farm("--no-agent")]
    farms[0].cli("import", "-", input=text)
    farms[0].cli("export", "-o", tmp_path / "out.jsonl")
    exported = (tmp_path / "out.jsonl").read_text()
    _, *records, end = map(json.loads, exported.splitlines())
    assert records == list(map(json.loads, text.splitlines()))[1:]
    assert end == {"end": {"results": 2}}
    farms[1].cli("import", tmp_path / "out.jsonl")
    assert farms[1].cli("export").stdout == exported


def test_a_figure_is_known_by_its_time_device_and_series(bare_farm):
    lines = run(), result(1), result(2, {"n": 1})
    assert store(bare_farm, *lines) == (2, 0)
    assert store(bare_farm, *lines) == (0, 2)
    assert store(bare_farm, run(), result(1), result(1, day=2)) == (1, 1)
    assert store(bare_farm, run("SCRIPTED-1"), result(1)) == (1, 0)
    assert store(bare_farm, run(), result(1)) == (0, 1)
    assert bare_farm.count("measurements") == 4
    assert bare_farm.count("runs") == 3
    said = bare_farm.cli("import", "-", input=file_of(run(), result(5)), status=2).stderr
    assert "-:3: rate of made.up is 5 here, but the farm has 1" in said


def test_filtered_exports_add_up_to_the_whole(bare_farm):
    first, both = run(), result(1)
    store(bare_farm, first, both)
    both["result"]["figures"] += result(2, metric="other")["result"]["figures"]
    assert store(bare_farm, first, both) == (1, 1)
    assert bare_farm.cli("export").stdout.count('"metric"') == 2


def test_files_survive_editors_and_cat(bare_farm):
    text = file_of(run(), result(1)) + "\n" + file_of(run("SCRIPTED-1"), result(2))
    saved = "\ufeff" + text.replace("\n", "\r\n").rstrip()
    assert bare_farm.json("import", "-", input=saved)[0]["added"] == 2


def test_huge_and_tiny_numbers_can_be_exported_again(bare_farm):
    params = {"n": 7, "digits": f'"{10**30}', "x": -1e40}
    store(bare_farm, run(), result(1e30, params, low=1e-30, high=1e300, samples=[3e38]))
    exported = json.loads(bare_farm.cli("export").stdout.splitlines()[-2])["result"]
    [figure] = exported["figures"]
    assert (figure["low"], figure["value"], figure["high"]) == (1e-30, 1e30, 1e300)
    assert exported["params"] == params and isinstance(exported["params"]["n"], int)
    assert bare_farm.json("compare")[0]["value"] == 1e30


def changed(line, **fields):
    line = copy.deepcopy(line)
    next(iter(line.values())).update(fields)
    return json.dumps(line)


@pytest.mark.parametrize(
    "line, words",
    [
        ('{"result": {"benchm', "not valid JSON"),
        (json.dumps(result(float("nan"))), "not valid JSON"),
        ('{"run": {}, "run": {}}', "duplicate"),
        ('{"results": {}}', 'one "run" or one "result"'),
        ('{"format": "gpufarm-results", "version": 3}', "format version 3"),
        ('{"format": "gpufarm-results", "version": "1"}', "should be a whole number"),
        ("\udcff", "not valid JSON"),
        ("a\0b", "NUL"),
        pytest.param("x" * (2**24 + 1), "longer than 16 MiB", id="long"),
        (json.dumps(result("1,5")), "value: should be a number"),
        (json.dumps(result(1, low=2, high=3)), "enclose"),
        (json.dumps(result(1, colour="red")), "unknown key 'colour'"),
        (json.dumps(result(1, {"n": [1]})), "a number or text"),
        (changed(result(), time_us=1772323200), "microseconds"),
        (changed(result(), status="mesured"), "did you mean 'measured'"),
        (changed(result(), status="failed"), "only if"),
        (changed(result(), benchmark=None), "benchmark: is missing"),
        (changed(run(), id="7"), "not a UUID"),
    ],
)
def test_one_bad_line_refuses_the_file(empty, line, words):
    good = file_of(run(), *[result(1, {"n": n}) for n in range(501)])
    said = empty.cli("import", "-", input=good + line + "\n", status=2).stderr
    assert "-:504: " in said and words in said
    assert empty.count("farm.runs") == empty.count("farm.devices") == 0


def test_what_only_the_database_can_refuse_has_its_place_too(empty):
    def refusal(*lines):
        return empty.cli("import", "-", input=file_of(*lines), status=2).stderr

    first, clash = run(), result(day=2, unit="MB/s")
    assert "-:5: rate of made.up is kept in" in refusal(first, result(), run(), clash)
    assert "-:4: rate of" in refusal(first, result(), clash, run(), result(day=3))
    twin = copy.deepcopy(first)
    twin["run"]["device"]["uuid"] = "SCRIPTED-twin"
    assert "-:5: the run" in refusal(first, result(), twin, result(day=2))
    assert empty.count("farm.runs") == 0


def test_a_known_benchmark_keeps_its_units(empty):
    known = dict(benchmark="host.latency", version=benchmark("host.latency")["version"])
    text = file_of(run(), result(**known, metric="ns", unit="us"))
    said = empty.cli("import", "-", input=text, status=2).stderr
    assert "-:3: ns of host.latency is measured in 'ns', not in 'us'" in said


@pytest.mark.parametrize(
    "text, words",
    [
        ("", "empty"),
        ("[1, 2]\n", "not a gpufarm result file"),
        (file_of(result()), "-:2: a result comes before any run"),
    ],
)
def test_other_files_are_refused(empty, text, words):
    assert words in empty.cli("import", "-", input=text, status=2).stderr


def test_a_failed_export_leaves_the_earlier_one(empty, tmp_path):
    (kept := tmp_path / "kept.jsonl").write_text("earlier")
    empty.cli("export", "-o", kept, "--since", "never", status=2)
    assert list(tmp_path.iterdir()) == [kept] and kept.read_text() == "earlier"
