"""One series over time, for whole models or for one device."""

import parts
from fragments import (
    COUNTS,
    FIGURE_ORIGIN,
    OF_SERIES,
    RUN_ORIGIN,
    chosen,
    is_chosen,
    key,
    legend,
    median,
)

ALL_DEVICES = "All devices"
MOST_ROWS = 1000


def in_view(origin: str) -> str:
    return f"""$__timeFilter(time)
    AND {is_chosen("model", "model")}
    AND {is_chosen(origin, "origin")}
    AND ({chosen("device")} = '{ALL_DEVICES}' OR {is_chosen("device", "device")})"""


FIGURES = f"""(
    SELECT *, {FIGURE_ORIGIN} AS origin
    FROM measurements
    WHERE {OF_SERIES}
    AND {in_view(FIGURE_ORIGIN)}
) figures"""


def over_time(title: str, about: str, **lines: str) -> parts.Json:
    """Each of `lines` is an aggregate of the figures in one step of the time axis."""
    aggregates = ", ".join(f"{how} AS {name}" for name, how in lines.items())
    named = ", ".join(f"('{name}', {name})" for name in lines)
    sql = f"""
SELECT time, {legend()} || ', ' || line || ' ' || unit AS metric, value
FROM (
    SELECT min(time) AS time, model, origin, version, unit, {aggregates}
    FROM {FIGURES}
    WHERE {COUNTS}
    GROUP BY $__timeGroup(time, $__interval), model, origin, version, unit
) steps, LATERAL (VALUES {named}) lines(line, value)
ORDER BY 1, 2"""
    defaults = parts.chart_defaults("${unit:text}", "none", {**parts.LINES, "pointSize": 6})
    # A loss of a few percent is what people come here to see.
    del defaults["custom"]["axisSoftMin"]
    query = parts.target(sql, "time_series")
    made = parts.panel(
        "timeseries", title, about, query, parts.CHART_OPTIONS, defaults, [parts.DASHED]
    )
    return {**made, "interval": "1m"}


def listing(title: str, about: str, condition: str, last_columns: str, empty: str) -> parts.Json:
    sql = f"""
SELECT time AS "Time", host AS "Host", device AS "Device",
    {legend()} AS "Model",
    value AS "Value", unit AS "Unit", array_to_string(flags, ', ') AS "Flags",
    {last_columns}, id::text AS "Id"
FROM {FIGURES}
WHERE {condition}
ORDER BY time DESC, id DESC
LIMIT {MOST_ROWS}"""
    about += f" The latest {MOST_ROWS:,}. `gpufarm show ID` prints samples and provenance."
    return parts.table(title, about, sql, empty, *parts.widths(Time=170, Device=200, Model=330))


# Grafana reads an annotation's text as HTML.
DRIVER_CHANGES = f"""
SELECT min(time) AS time,
    replace(replace(
        format('%s (%s): driver %s to %s, on %s device(s)',
               model, origin, previous, driver, count(DISTINCT device)),
        '&', '&amp;'), '<', '&lt;') AS text
FROM (
    SELECT time, device, model, driver, {RUN_ORIGIN} AS origin,
        lag(driver) OVER (PARTITION BY device ORDER BY time) AS previous
    FROM runs
    WHERE driver IS NOT NULL AND excluded IS NULL AND {in_view(RUN_ORIGIN)}
) steps
WHERE previous <> driver
GROUP BY model, origin, previous, driver, date_trunc('day', time, 'UTC')
ORDER BY 1"""

DEVICE = parts.queried_choice(
    "device",
    "Device",
    f"""
SELECT __text, __value FROM (
    SELECT 1 AS place, '{ALL_DEVICES}' AS __text, '{ALL_DEVICES}' AS __value
    UNION ALL (
        SELECT DISTINCT ON (device) 2, concat_ws(' ', host, device), {key("device")}
        FROM runs WHERE {is_chosen("model", "model")}
        ORDER BY device, time DESC)
) choices
ORDER BY place, __text""",
    ALL_DEVICES,
)

UNIT = parts.queried_choice(
    "unit",
    "Unit",
    f"""
SELECT units AS __text, {key("units")} AS __value
FROM (SELECT string_agg(DISTINCT unit, ' or ') AS units FROM series WHERE {OF_SERIES}) agreed
WHERE units IS NOT NULL""",
)

NOTE = parts.note(
    "**Solid:** measured by this farm. **Dashed:** imported, or a recorded example. Excluded runs"
    " and figures taken beside a tenant are only in the last table. `gpufarm changes` finds steps."
)
MEDIAN = over_time(
    "${benchmark:text}: ${metric:text} at ${point:text}",
    "The median of the figures in each step of the time axis. The axis does not start at zero.",
    median=median("value"),
)
EXTREMES = over_time(
    "Lowest and highest figure",
    "One card that decays does not move its model's median, but it shows here.",
    lowest="min(value)",
    highest="max(value)",
)
COUNTED = listing(
    "Figures",
    "Low and high are the 95% interval of the median.",
    COUNTS,
    'low AS "Low", high AS "High", driver AS "Driver"',
    "No figures of this series in the time range.",
)
LEFT_OUT = listing(
    "Left out of the plots",
    "Figures of excluded runs, and those taken while another process used the card.",
    f"NOT ({COUNTS})",
    '(SELECT excluded FROM runs WHERE runs.run = figures.run) AS "Excluded because"',
    "Nothing was left out.",
)

DASHBOARD = parts.dashboard(
    "History",
    "One series over time, with driver changes marked.",
    "1y",
    [
        *parts.SERIES_CHOICES,
        parts.stored_choice("model", "Models", "runs", multi=True),
        DEVICE,
        parts.ORIGIN,
        {**UNIT, "hide": 2},
    ],
    [(2, [NOTE]), (11, [MEDIAN]), (9, [EXTREMES]), (10, [COUNTED]), (6, [LEFT_OUT])],
)
DASHBOARD["annotations"] = {
    "list": [
        {
            "name": "Driver changes",
            "datasource": parts.DATASOURCE,
            "enable": True,
            "iconColor": "orange",
            "target": parts.target(DRIVER_CHANGES),
        }
    ]
}
