"""`check` and the farm's baselines; and `check --run`, on scripted cards."""

import json
import signal

import pytest
from recorded_cards import slow_dram

from support.programs import gpufarm, gpufarm_json
from support.racks import Files, edited, healthy, rack, without_figures
from support.scripted_rig import MODEL, gpu

NEW_MODEL = {"model": "NVIDIA X900"}


def statuses(farm, *options, status=0):
    rows = farm.json("check", *options, status=status)
    return {(row["host"], row["index"]): (row["status"], row["baseline"]) for row in rows}


def in_use(farm):
    return [row["name"] for row in farm.json("baseline", "list") if row["in_use"]]


def test_a_farm_checks_as_files_do(bare_farm, tmp_path):
    records = rack({2: slow_dram(0.9)}, size=4) + edited(healthy(5), end={"xids": "79"})
    died = without_figures(
        edited(healthy(6), end={"xids": "119"}), "bandwidth.dram", "failed", "hung"
    )
    path = Files(tmp_path).write(records + died + healthy(6, day=0.01) + healthy(6, day=0.02))
    bare_farm.cli("import", path)
    assert bare_farm.json("check", "--detail", status=3) == gpufarm_json(
        "check", "--detail", path, status=3
    )
    bare_farm.cli("baseline", "create", "lab", "-o", tmp_path / "lab.json")
    assert (tmp_path / "lab.json").read_text() == gpufarm("baseline", "create", "lab", path).stdout


def test_only_a_baseline_that_is_put_to_use_judges(bare_farm, tmp_path):
    farm = bare_farm
    farm.cli("import", Files(tmp_path).write(healthy(host="old") + rack(size=3, **NEW_MODEL)))
    farm.cli("baseline", "create", "lab", "--host=rack")
    assert in_use(farm) == ["shipped"] and statuses(farm, status=1)["rack", 0] == ("unknown", None)
    assert statuses(farm, "--baseline=lab", status=1)["old", 0] == ("unknown", None)

    farm.cli("baseline", "use", "lab")
    judged = statuses(farm)
    assert (judged["rack", 0], judged["old", 0]) == (("pass", "lab"), ("pass", "shipped"))
    assert "already" in farm.cli("baseline", "create", "lab", status=2).stderr
    assert "in use" in farm.cli("baseline", "remove", "lab", status=2).stderr

    farm.cli("baseline", "create", "later", "--use")
    assert in_use(farm) == ["later"]
    farm.cli("baseline", "remove", "lab")
    farm.cli("baseline", "use", "shipped")
    assert in_use(farm) == ["shipped"]
    assert "no baseline 'lab'" in farm.cli("check", "--baseline=lab", status=2).stderr
    assert "no baseline 'lab'" in farm.cli("baseline", "use", "lab", status=None).stderr


def test_a_baseline_is_exported_edited_and_imported(bare_farm, tmp_path):
    farm, path = bare_farm, tmp_path / "edited.json"
    farm.cli("import", Files(tmp_path).write(rack(size=3)))
    farm.cli("baseline", "create", "lab", "--use")
    content = json.loads(farm.cli("baseline", "export").stdout)
    for line in content["models"][0]["figures"]:
        line.update({"fail": 4700} if line["params"] == {"operation": "read"} else {})
    path.write_text(json.dumps(content))
    assert statuses(farm, "--baseline", path, status=3)["rack", 0] == ("fail", "lab")
    statuses(farm)

    farm.cli("baseline", "import", path)
    assert [status for status, _ in statuses(farm, status=3).values()] == ["fail", "fail", "pass"]
    farm.cli("baseline", "import", "copy", path)
    assert farm.json("baseline", "show", "copy") == farm.json("baseline", "show")
    assert "comes with gpufarm" in farm.cli("baseline", "import", "shipped", path, status=2).stderr
    assert "baseline's name" in farm.cli("compare", "--scatter", path, status=2).stderr


def test_the_farm_expects_its_cards(new_farm, new_rig):
    rig = new_rig(gpu(), gpu())
    farm = new_farm("--host=bench", env=rig.env)
    farm.cli("submit", "health", "--device=*-0", "--wait")
    farm.cli("baseline", "create", "lab", "--use")
    absent, present = farm.json("check", status=1)
    assert (absent["host"], absent["reasons"]) == ("bench", ["absent: it has no results"])
    assert present["status"] == "pass"
    farm.cli("check", "--job=1")
    farm.cli("check", "--style=slurm", status=1)
    farm.cli("drain", "--device=*-1", "--reason=repair")
    farm.cli("check")

    farm.cli("submit", "health")
    assert "job 2 is not done" in farm.cli("check", "--job=2", status=1).stderr
    farm.cli("cancel", 2)
    done = farm.cli("check", "--job=2", status=1)
    assert "job 2 was cancelled" in done.stderr and "SCRIPTED-1" in done.stdout


def test_filters_choose_the_cards_that_are_expected(new_farm, new_rig):
    farm = new_farm("--no-agent")
    farm.start_agent("bench", "--label=rack=a", env=new_rig(gpu()).env)
    farm.wait_for_device("idle")
    for wanted in "label=rack=a", "host=bench", f"model={MODEL}", "device=SCRIPTED-0":
        [row] = farm.json("check", f"--{wanted}", status=1)
        assert row["reasons"] == ["absent: it has no results"]
        assert farm.json("check", f"--{wanted}x", status=1) == []


def test_a_card_that_its_host_lost_holds_the_gates(new_farm, new_rig, tmp_path):
    rig = new_rig(gpu())
    farm = new_farm("--host=bench", env=rig.env)
    lost = [
        json.loads(json.dumps(line).replace("GPU-bench-0", "SCRIPTED-0"))
        for line in healthy(host="bench", driver="1")
    ]
    upgraded = healthy(driver="1") + healthy(driver="2", day=1, turn=1)
    farm.cli("import", Files(tmp_path).write(lost + upgraded))
    gate = "compare", "--by=driver", "--fail-on-regression=3%"
    farm.cli(*gate)
    farm.kill("agent", signal.SIGTERM)
    farm.wait_for_device("offline")
    assert "bench GPU 0" in farm.cli(*gate, status=1).stdout
    farm.sql("UPDATE farm.agents SET online_until = 'infinity'")
    farm.sql("UPDATE farm.devices SET missing_since = now() WHERE uuid = 'SCRIPTED-0'")
    assert "its host no longer sees it" in farm.cli("check", status=1).stdout


@pytest.fixture
def learnt(new_rig, tmp_path):
    """A machine with two cards, and the options to check it by a baseline of its own."""
    rig, kept, baseline = new_rig(gpu(), gpu()), tmp_path / "kept.jsonl", tmp_path / "own.json"
    rows = gpufarm_json("check", "--run=health", "-o", kept, env=rig.env, status=1)
    assert [(row["model"], row["status"]) for row in rows] == [(MODEL, "unknown")] * 2
    gpufarm("baseline", "create", "own", kept, "-o", baseline)
    return rig, ("check", "--run=health", "--baseline", baseline)


def test_run_measures_and_checks_with_no_server(learnt):
    rig, check = learnt
    assert gpufarm(*check, env=rig.env).stdout.startswith("2 cards: 2 pass.")
    assert gpufarm(*check, "--device=*-1", env=rig.env).stdout.startswith("1 card: 1 passes.")
    gpufarm(*check, "-o", "/absent/kept.jsonl", "--style=nagios", env=rig.env, status=3)
    gpufarm(*check, "--expect=3", "--style=slurm", env=rig.env, status=1)


def test_a_busy_card_is_left_alone_and_drains_no_node(learnt):
    rig, check = learnt
    rig.trouble(1, "occupied")
    assert "busy: as scripted" in gpufarm(*check, "--style=slurm", env=rig.env).stdout


def test_a_card_that_cannot_be_opened_drains_the_node(learnt):
    rig, check = learnt
    rig.trouble(1, "device")
    gpufarm(*check, env=rig.env, status=1)
    assert gpufarm(*check, "--style=slurm", env=rig.env, status=1).stdout.startswith("GPU CRITICAL")


@pytest.mark.cuda
def test_a_machine_without_cards_does_not_pass():
    gpufarm("check", "--run=health", status=1)
    gpufarm("check", "--run=health", "--style=nagios", status=2)
