"""Variables, panels and dashboards, in Grafana's classic JSON."""

from collections.abc import Sequence
from typing import Any

from fragments import OF_METRIC, POINT, is_chosen, key

Json = dict[str, Any]

DATASOURCE: Json = {"type": "grafana-postgresql-datasource", "uid": "gpufarm"}
GRID_WIDTH = 24
EVERYTHING: Json = {"text": ["All"], "value": ["$__all"]}
NOT_OURS = r"/\((recorded|imported)[,)]/"
LEGEND: Json = {"showLegend": True, "displayMode": "list", "placement": "bottom", "calcs": []}
CHART_OPTIONS: Json = {"legend": LEGEND, "tooltip": {"mode": "multi", "sort": "desc"}}
LINES = {"drawStyle": "line", "lineWidth": 2, "showPoints": "always", "spanNulls": True}


def target(sql: str, shape: str = "table") -> Json:
    return {
        "refId": "A",
        "datasource": DATASOURCE,
        "editorMode": "code",
        "rawQuery": True,
        "format": shape,
        "rawSql": sql.strip(),
    }


def variable(name: str, label: str, kind: str, query: str, first: str, multi: bool) -> Json:
    return {
        "name": name,
        "label": label,
        "type": kind,
        "query": query,
        "multi": multi,
        "includeAll": multi,
        "allowCustomValue": False,
        "current": EVERYTHING if multi else {"text": first, "value": first},
    }


def fixed_choice(name: str, label: str, *values: str, multi: bool = False) -> Json:
    return variable(name, label, "custom", ",".join(values), values[0], multi)


def queried_choice(name: str, label: str, sql: str, first: str = "", multi: bool = False) -> Json:
    """Where the farm lacks `first`, Grafana takes the query's first row."""
    made = variable(name, label, "query", sql.strip(), first, multi)
    return {**made, "datasource": DATASOURCE, "refresh": 1, "sort": 0}


def stored_choice(column: str, label: str, rows: str, first: str = "", multi: bool = False) -> Json:
    sql = f"SELECT {column} AS __text, {key(column)} AS __value\nFROM {rows}\n"
    return queried_choice(column, label, sql + f"GROUP BY {column} ORDER BY 1", first, multi)


ORIGIN = fixed_choice("origin", "Origin", "measured", "imported", "recorded", multi=True)
SERIES_CHOICES = [
    stored_choice("benchmark", "Benchmark", "series", "bandwidth.dram"),
    stored_choice(
        "metric", "Metric", f"series WHERE {is_chosen('benchmark', 'benchmark')}", "bandwidth"
    ),
    queried_choice(
        "point",
        "Parameters",
        f"""
SELECT point AS __text, {key("point")} AS __value
FROM (SELECT DISTINCT params, {POINT} AS point FROM series WHERE {OF_METRIC}) points
ORDER BY params""",
        "operation=read",
    ),
]


def override(name: str, settings: Json, by: str = "byName") -> Json:
    properties = [{"id": setting, "value": value} for setting, value in settings.items()]
    return {"matcher": {"id": by, "options": name}, "properties": properties}


DASHED = override(NOT_OURS, {"custom.lineStyle": {"fill": "dash", "dash": [6, 4]}}, "byRegexp")
PALE = override(NOT_OURS, {"custom.fillOpacity": 25}, "byRegexp")
RATIO = override("Ratio", {"decimals": 3, "unit": "suffix:×"})


def panel(
    kind: str,
    title: str,
    about: str,
    query: Json,
    options: Json,
    defaults: Json,
    overrides: Sequence[Json],
) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": about,
        "datasource": DATASOURCE,
        "targets": [query],
        "options": options,
        "fieldConfig": {"defaults": defaults, "overrides": list(overrides)},
    }


def note(markdown: str) -> Json:
    options = {"mode": "markdown", "content": markdown}
    return {"type": "text", "title": "", "transparent": True, "options": options}


def table(title: str, about: str, sql: str, empty: str, *overrides: Json) -> Json:
    custom = {"align": "auto", "filterable": True, "inspect": True, "minWidth": 90}
    options = {"showHeader": True, "cellHeight": "sm"}
    # Grafana shows noValue for an empty table, and for each NULL that no override speaks for.
    blanks = override("/.*/", {"noValue": "–"}, "byRegexp")
    defaults = {"custom": custom, "noValue": empty}
    return panel("table", title, about, target(sql), options, defaults, [blanks, *overrides])


def widths(**pixels: int) -> list[Json]:
    return [override(name, {"custom.width": width}) for name, width in pixels.items()]


def chart_defaults(axis: str, unit: str, custom: Json) -> Json:
    return {
        "unit": unit,
        "color": {"mode": "palette-classic-by-name"},
        "custom": {"axisLabel": axis, "axisSoftMin": 0, **custom},
    }


# Turns rows of (x, series, value) into a column for each series, after one named MATRIX_X.
MATRIX_X = "x\\series"
TO_MATRIX = {
    "id": "groupingToMatrix",
    "options": {
        "rowField": "x",
        "columnField": "series",
        "valueField": "value",
        "emptyValue": "null",
    },
}


def curves(title: str, about: str, sql: str, axis: str, unit: str, x_axis: Json) -> Json:
    defaults = chart_defaults(axis, unit, LINES)
    overrides = [override(MATRIX_X, x_axis), DASHED]
    made = panel("trend", title, about, target(sql), CHART_OPTIONS, defaults, overrides)
    return {**made, "transformations": [TO_MATRIX]}


def bars(title: str, about: str, sql: str, axis: str, unit: str) -> Json:
    options = {**CHART_OPTIONS, "orientation": "vertical", "stacking": "none", "showValue": "auto"}
    defaults = chart_defaults(axis, unit, {"fillOpacity": 85, "lineWidth": 1})
    overrides = [override(MATRIX_X, {"unit": "string", "custom.axisLabel": ""}), PALE]
    made = panel("barchart", title, about, target(sql), options, defaults, overrides)
    return {**made, "transformations": [TO_MATRIX]}


def dashboard(
    name: str, about: str, since: str, variables: list[Json], rows: list[tuple[int, list[Json]]]
) -> Json:
    """Each row is its height and the panels that share its width."""
    panels: list[Json] = []
    top = 0
    for height, row in rows:
        width = GRID_WIDTH // len(row)
        for place, member in enumerate(row):
            position = {"x": place * width, "y": top, "w": width, "h": height}
            panels.append({"id": len(panels) + 1, "gridPos": position, **member})
        top += height
    others = {
        "type": "dashboards",
        "title": "gpufarm",
        "tags": ["gpufarm"],
        "icon": "dashboard",
        "tooltip": "",
        "asDropdown": False,
        "includeVars": False,
        "keepTime": False,
        "targetBlank": False,
    }
    return {
        "uid": f"gpufarm-{name.lower()}",
        "title": f"gpufarm: {name}",
        "description": about,
        "tags": ["gpufarm"],
        "schemaVersion": 42,
        "timezone": "utc",
        "time": {"from": f"now-{since}", "to": "now"},
        "links": [others],
        "templating": {"list": variables},
        "panels": panels,
    }
