"""Cards by the names that people give them, and slots with a history."""

import pytest
from recorded_cards import slow_dram

from support.alerting import ALERTS_ON, REMAP_FAILED, bring, card, settle
from support.programs import gpufarm_json, wait_until
from support.racks import Files, edited, fitted
from support.stand_in_gpus import Outcome, StandInGpus, device_uuid, link_job

OLD, NEW, NEIGHBOUR, TWIN = (
    f"GPU-{start}-0000-4000-8000-000000000000"
    for start in ("920e1111", "77ab2222", "c4d53333", "c4d54444")
)
# The fault of slot 3 stays when its card is changed. The neighbour's goes with it to another slot.
HISTORY = [
    *fitted(OLD, 3, day=0, pcie_lanes=8),
    *fitted(NEW, 3, day=2, pcie_lanes=8),
    *fitted(TWIN, 1, day=0),
    *fitted(TWIN, 2, day=2),
    *fitted(NEIGHBOUR, 2, day=0, loss=slow_dram(0.8)),
    *fitted(NEIGHBOUR, 1, day=2, loss=slow_dram(0.8)),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return Files(tmp_path_factory.mktemp("history")).write(HISTORY)


@pytest.fixture(scope="module")
def history(new_module_farm, path):
    farm = new_module_farm("--no-agent")
    farm.cli("import", path)
    return farm


@pytest.mark.parametrize(
    "option, cards",
    [
        *((f"--device={name}", {NEW}) for name in ("gpu101:3", "GPU101 gpu 3", "gpu101:gpu3")),
        *((f"--device={name}", {OLD}) for name in ("SN920e1111", "GPU-920e", "920E1", "GPU-920e…")),
        *((f"--device=gpu101 {name}", {OLD}) for name in (OLD, "GPU-920e1111")),
        ("--device=gpu101:1", {NEIGHBOUR}),
        ("--device=GPU-c4d5*", {NEIGHBOUR, TWIN}),
        *((f"--device={name}", set()) for name in ("gpu101:7", "gpu10:3", "3", "GPU-9")),
        *(
            (f"--slot=gpu101:{address}", {OLD, NEW})
            for address in ("0000:4A:00.0", "4a:00.0", "00000000:4A:00.0", "0000:4a:00", "3")
        ),
    ],
)
def test_a_name_finds_the_same_cards_in_a_farm_and_in_files(history, path, option, cards):
    for rows in history.json("results", option), gpufarm_json("results", option, path):
        assert {row["device"] for row in rows} == cards


def test_a_name_for_two_cards_is_refused(history):
    for command in ("results", "--device=GPU-c4d5"), ("forget", "GPU-c4d5"):
        said = history.cli(*command, status=2).stderr
        assert NEIGHBOUR in said and TWIN in said


def test_slots_are_groups(history, path):
    asked = "compare", "--by=slot", "--baseline=gpu101:3", "--benchmark=bandwidth.link"
    rows = history.json(*asked)
    assert rows == gpufarm_json(*asked, path)
    assert {row["group"] for row in rows} == {f"gpu101:0000:{bus}A:00.0" for bus in (2, 3, 4)}
    assert {row["group"] for row in rows if row["verdict"] == "baseline"} == {"gpu101:0000:4A:00.0"}


def test_a_fault_that_stays_with_the_slot_is_blamed_on_the_slot(history, path):
    rows = {row["device"]: row for row in history.json("check", status=3)}
    actions = {device: row["action"] for device, row in rows.items()}
    assert actions == {NEW: "slot", NEIGHBOUR: "reset", TWIN: None}
    [reason] = rows[NEW]["reasons"]
    assert OLD in reason and "reseat" not in reason
    assert history.json("check", "--device=gpu101:3", status=3) == [rows[NEW]]
    assert rows[NEW] in gpufarm_json("check", path, status=3)
    [retired] = history.json("check", "--device=GPU-920e", status=3)
    assert retired["action"] == "reseat"


def test_a_retired_card_is_no_outlier(bare_farm, tmp_path):
    records = fitted(OLD, 3, loss=slow_dram(0.5)) + fitted(NEW, 3, day=2)
    records += fitted(TWIN, 1) + fitted(NEIGHBOUR, 2) + fitted("GPU-fifth", 0)
    bare_farm.cli("import", Files(tmp_path).write(records))
    for filters, found in ([], set()), (["--until=2100-01-01"], {OLD}):
        assert {row["device"] for row in bare_farm.json("outliers", *filters)} == found


def test_a_card_that_was_well_in_its_slot_is_blamed_itself(tmp_path):
    records = HISTORY[: len(HISTORY) // 6] + fitted(NEW, 3, 2) + fitted(NEW, 3, 9, pcie_lanes=8)
    [row] = Files(tmp_path).json(records, "check", "--device=gpu101:3", status=3)
    assert row["action"] == "reseat"


def test_a_cards_file_has_its_evidence(bare_farm, tmp_path):
    past = [record for day in range(3) for record in fitted(OLD, 3, day)]
    last = edited(
        fitted(OLD, 3, 3, loss=slow_dram(0.9)), end={"xids": "48 64", "row_remap_failed": 1}
    )
    bare_farm.cli("import", Files(tmp_path).write(past + last + fitted(TWIN, 1) + fitted(NEW, 2)))
    file = bare_farm.json("device", "gpu101", "GPU", "3")
    assert (file["card"]["serial"], file["health"]["status"]) == ("SN920e1111", "fail")
    [read] = [row for row in file["health"]["figures"] if row["params"] == {"operation": "read"}]
    values = [point["value"] for point in read["past"]]
    assert values == pytest.approx([values[0]] * 3 + [0.9 * values[0]], rel=1e-4)
    assert read["peers"]["cards"] == 2 and read["peers"]["least"] > read["fail"] > read["value"]
    assert {row["event"] for row in file["events"]} == {"Xid 48, Xid 64"}
    [remap] = [row for row in file["readings"] if row["name"] == "row_remap_failed"]
    assert (remap["past"][0]["value"], remap["past"][-1]["value"]) == (0, 1)

    text = bare_farm.cli("device", "SN920e1111").stdout
    assert text.startswith("gpu101 GPU 3: fail\n")
    assert f"gpufarm check --run health --detail --device {OLD}" in text and "ROW_REMAPPER" in text
    assert "knows no device" in bare_farm.cli("device", "gpu101:7", status=2).stderr


def test_a_replaced_card_holds_no_gate_and_keeps_its_alerts(new_farm):
    farm = new_farm("--no-agent", env=ALERTS_ON)
    before = {"ago": 0.02, "driver": "1"}
    bring(
        farm,
        card("gpu101", 0, **before),
        card("gpu101", 1, readings=REMAP_FAILED, uuid=OLD, **before),
    )
    settle(farm)
    bring(farm, card("gpu101", 0, driver="2"), card("gpu101", 1, uuid=NEW, driver="2"))
    farm.cli("compare", "--by=driver", "--fail-on-regression=10%")
    assert (
        "row_remap_failed" in farm.cli("device", OLD).stdout.split("Alerts")[1].split("Latest")[0]
    )
    wait_until(lambda: not farm.json("alerts"), "the retired card's alert closes")
    assert farm.json("device", "gpu101:1")["alerts"] == []


def test_the_file_of_a_retired_card_names_its_successor(history):
    file = history.json("device", "GPU-920e")
    assert file["card"]["replaced_by"] == NEW
    assert [row["device"] for row in file["slot_cards"]] == [OLD, NEW]
    stays = history.json("device", TWIN)["stays"]
    assert [row["pci"] for row in stays] == ["0000:2A:00.0", "0000:3A:00.0"]


@pytest.fixture
def gpus(tmp_path):
    gpus = StandInGpus(tmp_path / "gpus", 3)
    gpus.set("driver", tells_index=1)
    for number, uuid in enumerate(gpus.cards):
        gpus.set(uuid, serial=f"165432{number}")
    return gpus


def start_agent(farm, gpus, devices, name="gpu101"):
    env = {**gpus.env, "CUDA_VISIBLE_DEVICES": "0,1,2"}
    agent = farm.start_agent(name, env=env)
    farm.wait_for_devices(devices + 1)
    return agent


def stop_agent(farm, agent):
    agent.stop()
    farm.wait_for_devices(0)


def states(farm):
    return {row["device"]: row["state"] for row in farm.json("devices", "--kind=gpu")}


@pytest.mark.cuda
def test_a_local_run_takes_names(gpus):
    for name in "2", "gpu101 GPU 2", "1654322", gpus.cards[2][:8]:
        done = Outcome(gpus, f"--device={name}", "--as-host=gpu101", mask="0,1,2")
        assert done.uuids == [gpus.cards[2]]


@pytest.mark.cuda
def test_a_new_card_retires_the_one_whose_slot_it_takes(bare_farm, gpus):
    farm, old, new = bare_farm, gpus.cards[2], device_uuid("GPU", "new")
    agent = start_agent(farm, gpus, 3)
    assert farm.cli("drain", "gpu101", "GPU", "1", "--reason=fan").stdout == "Drained 1 device.\n"
    assert states(farm)[gpus.cards[1]] == "drained"
    assert "drained" in farm.cli("device", "gpu101:1", "--format=markdown").stdout
    assert "one kind" in farm.cli("resume", "gpu101", "1654321", status=2).stderr
    farm.cli("resume", "1654321")
    stop_agent(farm, agent)

    farm.cli("submit", *link_job(1), "--spread=each", "--expect=3")
    farm.cli("submit", *link_job(1), "--device=gpu101:2", "--spread=each")
    gpus.set(new, **{**gpus.pull(old), "serial": "999"})
    start_agent(farm, gpus, 3)
    assert farm.wait_for_job(1)["state"] == "done"
    assert farm.wait_for_job(2)["tasks"][0]["error"] == f"the card was replaced by {new}"
    assert set(states(farm)) == {*gpus.cards[:2], new}
    assert "gpu101 GPU 2" in farm.cli("results", "--device=999").stdout


@pytest.mark.cuda
def test_a_lost_card_is_not_retired_by_one_that_shifts_to_its_address(bare_farm, gpus):
    farm, (lost, second, third) = bare_farm, gpus.cards
    stop_agent(farm, start_agent(farm, gpus, 3))
    gpus.set(third, pci=gpus.world[second]["pci"])
    gpus.set(second, pci=gpus.pull(lost)["pci"])
    stop_agent(farm, start_agent(farm, gpus, 2))
    start_agent(farm, gpus, 2)
    assert states(farm)[lost] == "missing"
    assert "could mean 2 devices" in farm.cli("forget", "gpu101:0", status=2).stderr
    assert farm.cli("forget", lost[:8]).stdout == "Forgot 1 device.\n"
    assert set(states(farm)) == {second, third}
