"""The Grafana dashboards' queries, run as the provisioned data source would run them.

Grafana itself is not needed: `Page` fills in variables and macros by its rules.
"""

import json
import re
import shlex
import sys
from contextlib import closing
from string import Template

import psycopg2
import psycopg2.extras
import pytest
import yaml

from support.examples import H100, H200, RECORDED
from support.programs import ROOT
from support.programs import run as run_program
from support.result_files import result, run, store
from support.scripted_agent import ScriptedAgent
from support.scripted_rig import MODEL, ScriptedRig, gpu

GRAFANA = ROOT / "dashboards/grafana"
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in GRAFANA.glob("json/*.json")}
ODD = "O'Neil\\\"), $__timeFilter(time) ${model} <b>; --"
READ = {"operation": "read"}
# text, bigint, double precision and timestamptz. Grafana has no field type for arrays or jsonb.
COLUMN_TYPES = {25, 20, 701, 1184}


def bandwidth(value, day, params=READ, version="2", **figure):
    return result(value, params, day, "bandwidth.dram", version, metric="bandwidth", **figure)


@pytest.fixture(scope="module")
def farm(new_module_farm, tmp_path_factory):
    """The recorded cards, four scripted ones that the farm measures, and awkward imports."""
    rig = ScriptedRig(tmp_path_factory.mktemp("rig") / "rig", gpu(), gpu(), gpu(), gpu(["failed"]))
    farm = new_module_farm(env=rig.env)
    farm.wait_for_devices(4)
    farm.cli("submit", "bandwidth.dram", "--param=operation=read", "--spread=each")
    farm.cli("import", "--recorded", *RECORDED)
    farm.wait_for_job(1)
    farm.sql(
        "UPDATE farm.blocks SET numbers[1] = 80, flags = '{throttled}'"
        " WHERE last_id IN (SELECT block_id"
        " FROM measurements WHERE device = 'SCRIPTED-2' AND benchmark = 'bandwidth.dram')"
    )
    broken = run("SCRIPTED-0", MODEL, day=4, driver="2")
    no_size = {"footprint": "big", "operator": "ca", "sm": "spread"}
    store(
        farm,
        *(run("SCRIPTED-0", MODEL, day=1, driver="1"), bandwidth(7, 1)),
        *(run("SCRIPTED-0", MODEL, day=2, driver="2"), bandwidth(8, 2)),
        *(bandwidth(9, 2, version="3"), bandwidth(666, 3, flags=["tenant"])),
        *(broken, bandwidth(777, 4)),
        run(ODD, ODD, host=ODD, driver=ODD),
        result(5, {ODD: ODD}, benchmark="odd", version=ODD, metric="rate"),
        bandwidth(4, 1),
        result(1, no_size, 1, "latency.global", "x", metric="cycles", unit="cycles"),
    )
    farm.cli("exclude", broken["run"]["id"], "--reason", "the fan had failed")
    return farm


def provisioned(kind, farm):
    """A provisioning file's entry, with the variables that `env` prints filled in."""
    exports = shlex.split(run_program(sys.executable, GRAFANA / "env", env=farm.env).stdout)
    environment = dict(pair.split("=", 1) for pair in exports[1::2])
    text = (GRAFANA / "provisioning" / kind / "gpufarm.yaml").read_text()
    quoted = {name: json.dumps(value) for name, value in environment.items()}
    [[entry]] = (
        value
        for name, value in yaml.safe_load(Template(text).substitute(quoted)).items()
        if name != "apiVersion"
    )
    return entry


@pytest.fixture(scope="module")
def reader(farm):
    source = provisioned("datasources", farm)
    host, port = source["url"].split(":")
    connection = psycopg2.connect(
        host=host,
        port=port,
        user=source["user"],
        password=source["secureJsonData"]["password"],
        dbname=source["jsonData"]["database"],
        sslmode=source["jsonData"]["sslmode"],
        cursor_factory=psycopg2.extras.RealDictCursor,
    )
    connection.autocommit = True
    with closing(connection):
        yield connection


class Page:
    """A dashboard as it opens, but over all time. A choice is an option's text; a list is
    taken for the values themselves, as if they came from the URL."""

    def __init__(self, reader, name, **choices):
        self.reader, self.dashboard = reader, DASHBOARDS[name]
        self.values, self.options = {}, {}
        for variable in self.dashboard["templating"]["list"]:
            name, query = variable["name"], variable["query"]
            if variable["type"] == "custom":
                options = {value: value for value in query.split(",")}
            else:
                options = {row["__text"]: row["__value"] for row in self.query(query)}
            self.options[name] = options
            if name in choices:
                choice = choices[name]
                self.values[name] = choice if isinstance(choice, list) else [options[choice]]
            elif variable["includeAll"]:
                self.values[name] = list(options.values())
            else:
                first = next(iter(options.values()), "")
                self.values[name] = [options.get(variable["current"]["text"], first)]

    def literals(self, match):
        escaped = (v.replace("'", "''").replace('"', '\\"') for v in self.values[match[1]])
        return ",".join(f"'{value}'" for value in escaped)

    def query(self, sql):
        """Variables first, in the browser; then macros, in the server, even within quotes."""
        sql = re.sub(r"\$\{(\w+):sqlstring\}", self.literals, sql)
        sql = re.sub(r"\$__timeFilter\((\w+)\)", r"\1 BETWEEN '2000-01-01' AND '2200-01-01'", sql)
        sql = re.sub(
            r"\$__timeGroup\((\w+), \$__interval\)",
            r"floor(extract(epoch from \1)/86400)*86400",
            sql,
        )
        with self.reader.cursor() as cursor:
            cursor.execute(sql)
            assert {column.type_code for column in cursor.description} <= COLUMN_TYPES, sql
            return cursor.fetchall()

    def everything(self):
        """The rows of each panel and annotation, by title."""
        found = {}
        for panel in self.dashboard["panels"]:
            for target in panel.get("targets", []):
                found[panel["title"]] = self.query(target["rawSql"])
        for annotation in self.dashboard.get("annotations", {"list": []})["list"]:
            found[annotation["name"]] = self.query(annotation["target"]["rawSql"])
        return found

    def rows(self, title, *columns):
        [rows] = (rows for full, rows in self.everything().items() if title in full)
        return [tuple(row[column] for column in columns) for row in rows]


def members(tree, name):
    """Each value of that name, at any depth."""
    if isinstance(tree, dict) and name in tree:
        yield tree[name]
    if isinstance(tree, (dict, list)):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from members(branch, name)


def test_the_files_are_what_their_source_writes(tmp_path):
    run_program(sys.executable, GRAFANA / "source/generate.py", tmp_path)
    written = {path.stem: json.loads(path.read_text()) for path in tmp_path.iterdir()}
    assert written == DASHBOARDS, "run dashboards/grafana/source/generate.py"


def test_provisioning_names_the_reader_and_these_dashboards(farm):
    source = provisioned("datasources", farm)
    assert source["user"] == "gpufarm_reader" and not source["editable"]
    assert provisioned("dashboards", farm)["options"]["path"] == str(GRAFANA / "json")
    for named in members(DASHBOARDS, "datasource"):
        assert named == {"type": source["type"], "uid": source["uid"]}
    owner = {"GPUFARM_READER_URL": farm.env["GPUFARM_DATABASE_URL"]}
    refused = run_program(sys.executable, GRAFANA / "env", env=owner, status=1)
    assert not refused.stdout and "gpufarm_reader" in refused.stderr


@pytest.mark.parametrize("name", sorted(DASHBOARDS))
def test_every_query_gets_rows_that_its_panel_can_draw(reader, name):
    page = Page(reader, name)
    found = page.everything()
    assert len(found) == len(list(members(page.dashboard, "rawSql")))
    assert [title for title, rows in (found | page.options).items() if not rows] == []
    for panel in page.dashboard["panels"]:
        rows = found.get(panel["title"])
        if panel["type"] in ("trend", "barchart"):
            assert len({(row["x"], row["series"]) for row in rows}) == len(rows)
            unversioned = {row["series"].partition(", v")[0] for row in rows}
            assert {f"{H100} (recorded", f"{H200} (recorded"} <= unversioned
        if axis := {"trend": "x", "timeseries": "time"}.get(panel["type"]):
            assert [row[axis] for row in rows] == sorted(row[axis] for row in rows)
        if panel["type"] in ("table", "stat"):
            for matcher in members(panel, "matcher"):
                assert matcher["id"] != "byName" or matcher["options"] in rows[0]


@pytest.mark.parametrize("unit", ["cycles", "ns"])
def test_the_staircase_has_the_figures_that_the_api_gives(farm, reader, unit):
    filters = "--benchmark=latency.global", "--param=operator=ca", "--param=sm=spread"
    figures = farm.json("results", *filters, f"--metric={unit}", "--model", H200)
    figures.sort(key=lambda row: row["time"])
    latest = {row["params"]["footprint"]: row["value"] for row in figures}
    page = Page(reader, "comparison", model=H200, unit=unit)
    assert len(latest) > 70
    assert dict(page.rows("Load latency", "x", "value")) == pytest.approx(latest)


def test_origins_and_versions_stay_apart_and_what_is_excluded_stays_out(reader):
    page = Page(reader, "comparison", model=MODEL)
    assert dict(page.rows("by operation", "series", "value")) == {
        f"{MODEL} (measured, v2, throttled)": 100,
        f"{MODEL} (imported, v2)": 8,
        f"{MODEL} (imported, v3)": 9,
    }
    assert page.rows("against", "Model", "Ratio", "Flags") == [
        (f"{MODEL} (imported, v2)", 0.08, "baseline throttled"),
        (f"{MODEL} (imported, v3)", None, ""),
    ]
    own = Page(reader, "comparison", origin="measured")
    assert own.rows("by operation", "value") == [(100,)] and not own.rows("Load latency")


def test_history_follows_a_device_and_its_driver(reader):
    page = Page(reader, "history", device=["SCRIPTED-0"])
    assert page.rows("${point:text}", "metric", "value") == [
        (f"{MODEL} (imported, v2), median GB/s", 7),
        (f"{MODEL} (imported, v2), median GB/s", 8),
        (f"{MODEL} (imported, v3), median GB/s", 9),
        (f"{MODEL} (measured, v2), median GB/s", 100),
    ]
    assert page.rows("Left out", "Value", "Flags", "Excluded because") == [
        (777, "excluded", "the fan had failed"),
        (666, "tenant", None),
    ]
    [(change,)] = page.rows("Driver changes", "text")
    assert "(imported): driver 1 to 2" in change


def test_the_fleet_shows_first_the_card_with_no_figure_and_then_the_slow_one(reader):
    page = Page(reader, "fleet")
    assert page.rows("worst first", "Device", "Ratio", "Flags") == [
        ("SCRIPTED-3", None, "no figure"),
        ("SCRIPTED-2", 0.8, "throttled"),
        ("SCRIPTED-0", 1, ""),
        ("SCRIPTED-1", 1, ""),
    ]
    assert page.rows("failed", "Device", "Reason") == [("SCRIPTED-3", "as scripted")]


def test_stored_text_can_be_chosen_whatever_it_holds(reader):
    point, device = f"{ODD}={ODD}", f"{ODD} {ODD}"
    page = Page(reader, "history", benchmark="odd", point=point, model=ODD, device=device)
    assert page.rows("Figures", "Device", "Value") == [(ODD, 5)]
    page = Page(reader, "comparison", baseline=f"{ODD} (imported)")
    assert (f"{MODEL} (measured, v2)", 25) in page.rows("against", "Model", "Ratio")


@pytest.mark.parametrize("name", sorted(DASHBOARDS))
def test_variables_reach_sql_only_as_literals(reader, name):
    dashboard = DASHBOARDS[name]
    for sql in *members(dashboard, "rawSql"), *members(dashboard, "query"):
        assert not re.search(r"\$(?!\{\w+:sqlstring\}|__(timeFilter|timeGroup|interval))|\[\[", sql)
    variables = dashboard["templating"]["list"]
    for typed in "", "x') OR true --", "x\\'] OR true; SELECT '":
        page = Page(reader, name, **{variable["name"]: [typed] for variable in variables})
        assert {title for title, rows in page.everything().items() if rows} <= {"Devices now"}
    Page(reader, name, model=[]).everything()


def test_the_view_and_the_dashboard_give_the_states_of_gpufarm_devices(bare_farm, context):
    farm = bare_farm
    changes = {
        "missing": "missing_since = now()",
        "occupied": "held_since = now(), hold_cause = 'occupied', hold_reason = 'in use'",
        "quarantined": "held_since = now(), hold_cause = 'quarantined', hold_reason = 'Xid'",
    }
    states = ["idle", "busy", "drained", "offline", *changes]
    agents = {state: ScriptedAgent(context, farm, state, host=state) for state in states}
    farm.cli("submit", "latency.global", "--device=busy")
    agents["busy"].claim()
    farm.cli("drain", "--device=drained", "--reason=repair")
    farm.sql("UPDATE farm.agents SET online_until = now() WHERE host = 'offline'")
    for device, change in changes.items():
        farm.sql(f"UPDATE farm.devices SET {change} WHERE uuid = %s", device)

    url, cursors = farm.env["GPUFARM_READER_URL"], psycopg2.extras.RealDictCursor
    with closing(psycopg2.connect(url, cursor_factory=cursors)) as reader:
        cursor = reader.cursor()
        cursor.execute("SELECT * FROM devices ORDER BY host")
        for row, listed in zip(cursor, farm.json("devices"), strict=True):
            assert row["state"] == row["device"]
            assert {**row, "connected": None} == {**listed, "connected": None}
        page = Page(reader, "fleet")
        assert page.rows("Devices now", "All", *map(str.title, states)) == [(7, *[1] * 7)]
        assert page.rows("in trouble", "State", "Reason")[0] == ("quarantined", "Xid")
