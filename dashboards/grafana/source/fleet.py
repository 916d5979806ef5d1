"""The devices as they are now, and what the farm itself has lately measured on them."""

import parts
from fragments import COUNTS, OF_SERIES, is_chosen, key, median, pairs

# From the most to the least urgent.
STATES = {
    "quarantined": "red",
    "missing": "red",
    "offline": "red",
    "occupied": "orange",
    "drained": "orange",
    "busy": "blue",
    "idle": "green",
}
OF_MODELS = is_chosen("model", "model")
NO_DEVICES = "No agent has joined the farm."

# The cell goes into a variable, so it holds the key.
DEVICE = f'{key("device")} AS "Device"'
HISTORY = (
    "/d/gpufarm-history?var-device=${__data.fields.Device:percentencode}"
    "&${benchmark:queryparam}&${metric:queryparam}&${point:queryparam}"
)
LINK = parts.override(
    "Device", {"custom.width": 350, "links": [{"title": "History", "url": HISTORY}]}
)
STATE_COLOURS = parts.override(
    "State",
    {
        "custom.cellOptions": {"type": "color-text"},
        "mappings": [
            {"type": "value", "options": {name: {"color": hue} for name, hue in STATES.items()}}
        ],
    },
)


def coloured_from_one(state: str) -> parts.Json:
    steps = [{"value": None, "color": "text"}, {"value": 1, "color": STATES[state]}]
    return parts.override(state.title(), {"thresholds": {"mode": "absolute", "steps": steps}})


COUNT_BY_STATE = ",\n    ".join(
    f"count(*) FILTER (WHERE state = '{state}') AS \"{state.title()}\""
    for state in reversed(STATES)
)
# Materialised, so that each device's state is worked out once and not for each column.
TOTALS = parts.panel(
    "stat",
    "Devices now",
    "The states of `gpufarm devices`. A host's own memory is a device too.",
    parts.target(
        f"""
WITH fleet AS MATERIALIZED (SELECT state FROM devices WHERE {OF_MODELS})
SELECT count(*) AS "All",
    {COUNT_BY_STATE}
FROM fleet"""
    ),
    {
        "reduceOptions": {"calcs": ["lastNotNull"], "values": False},
        "textMode": "value_and_name",
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "center",
        "orientation": "vertical",
    },
    {
        "decimals": 0,
        "color": {"mode": "thresholds"},
        "thresholds": {"mode": "absolute", "steps": [{"value": None, "color": "text"}]},
    },
    [coloured_from_one(state) for state in STATES],
)

DEVICES = parts.table(
    "Devices, those in trouble first",
    "A device's name opens its history.",
    f"""
SELECT host AS "Host", {DEVICE}, model AS "Model",
    state AS "State", reason AS "Reason", driver AS "Driver",
    {pairs("labels")} AS "Labels"
FROM devices
WHERE {OF_MODELS}
ORDER BY array_position('{{{",".join(STATES)}}}', state), host, device""",
    NO_DEVICES,
    LINK,
    STATE_COLOURS,
    *parts.widths(State=120, Driver=120),
)

PEERS = parts.table(
    "Each device against its model, worst first: ${benchmark:text} ${metric:text} at ${point:text}",
    "The latest figure that this farm measured in the time range, over the median of the same model"
    " and method version. A device with no figure comes first, if others of its model have one."
    " `gpufarm outliers` gives verdicts.",
    f"""
WITH latest AS (
    SELECT DISTINCT ON (device) device, model, version, time, value, unit, better, flags
    FROM measurements
    WHERE {OF_SERIES}
    AND job IS NOT NULL AND {COUNTS} AND $__timeFilter(time)
    ORDER BY device, time DESC
), fleet AS MATERIALIZED (
    SELECT device, host, d.model, version, time, value, unit, better, flags
    FROM devices d LEFT JOIN latest USING (device)
    WHERE {is_chosen("d.model", "model")}
), peers AS (
    SELECT model, version, {median("value")} AS median, count(*) AS peers
    FROM fleet WHERE value IS NOT NULL
    GROUP BY model, version
), ranked AS (
    SELECT *, CASE WHEN peers > 1 THEN value / nullif(median, 0) END AS ratio
    FROM fleet LEFT JOIN peers USING (model, version)
    WHERE model IN (SELECT model FROM peers)
)
SELECT host AS "Host", {DEVICE}, model AS "Model",
    ratio AS "Ratio", value AS "Value", median AS "Median", unit AS "Unit", peers AS "Devices",
    coalesce(array_to_string(flags, ', '), 'no figure') AS "Flags", version AS "Version",
    time AS "Time"
FROM ranked
ORDER BY value IS NOT NULL,
    CASE better WHEN 'higher' THEN ratio - 1 WHEN 'lower' THEN 1 - ratio ELSE -abs(ratio - 1) END,
    host, device""",
    "This farm has not measured this series in the time range.",
    LINK,
    parts.RATIO,
    *parts.widths(Model=220, Time=170),
)

DRIVERS = parts.table(
    "Models and drivers",
    "Ready devices are idle or busy.",
    f"""
SELECT model AS "Model", arch AS "Architecture", driver AS "Driver", gpufarm_version AS "gpufarm",
    count(DISTINCT host) AS "Hosts", count(*) AS "Devices",
    count(*) FILTER (WHERE state IN ('idle', 'busy')) AS "Ready"
FROM devices
WHERE {OF_MODELS}
GROUP BY kind, model, arch, driver, gpufarm_version
ORDER BY kind, model, driver, gpufarm_version""",
    NO_DEVICES,
)

FAILURES = parts.table(
    "Points that failed",
    "In this farm's jobs, in the time range. A point that a card does not support is no failure.",
    f"""
SELECT max(time) AS "Latest", host AS "Host", {DEVICE},
    benchmark AS "Benchmark", reason AS "Reason", count(*) AS "Points", max(job)::text AS "Last job"
FROM unmeasured
WHERE status = 'failed' AND job IS NOT NULL AND $__timeFilter(time) AND {OF_MODELS}
GROUP BY host, device, benchmark, reason
ORDER BY 1 DESC
LIMIT 1000""",
    "No point failed in the time range.",
    LINK,
    *parts.widths(Latest=170, Points=90),
)

DASHBOARD = parts.dashboard(
    "Fleet",
    "The state of every device, and how it stands among its peers.",
    "30d",
    [parts.stored_choice("model", "Models", "devices", multi=True), *parts.SERIES_CHOICES],
    [(4, [TOTALS]), (10, [DEVICES]), (10, [PEERS]), (7, [FAILURES]), (7, [DRIVERS])],
)
DASHBOARD["refresh"] = "1m"
