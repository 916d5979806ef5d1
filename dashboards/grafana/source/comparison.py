"""Models side by side, from each device's latest figures."""

import json

import parts
from fragments import (
    COUNTS,
    FIGURE_ORIGIN,
    POINT,
    RUN_ORIGIN,
    chosen,
    is_chosen,
    key,
    legend,
    median,
)

CARD = "model || ' (' || origin || ')'"


def points(wanted: str) -> str:
    """Opens a query with `points`: for each series, model and origin, the median of its devices."""
    return f"""
WITH latest AS (
    SELECT DISTINCT ON (device, version, params, metric, model, origin)
        model, {FIGURE_ORIGIN} AS origin,
        version, params, metric, unit, better, value, flags
    FROM measurements
    WHERE {wanted}
    AND {COUNTS} AND $__timeFilter(time)
    AND {is_chosen("model", "model")}
    AND {is_chosen(FIGURE_ORIGIN, "origin")}
    ORDER BY device, version, params, metric, model, origin, time DESC
), points AS (
    SELECT model, origin, version, params, metric, unit, better,
        {median("value")} AS value, count(*) AS devices,
        max(CASE WHEN 'throttled' = ANY (flags) THEN 'throttled' END) AS throttled,
        max(CASE WHEN 'noisy' = ANY (flags) THEN 'noisy' END) AS noisy
    FROM latest
    GROUP BY model, origin, version, params, metric, unit, better
)"""


def sweep(benchmark: str, metric: str, unit: str, axis: str, kind: str, **fixed: object) -> str:
    """Rows of (x, series, value) along one parameter, whose JSON type is `kind`.

    An import may use our names for other units and types, so both are checked.
    """
    wanted = f"""benchmark = '{benchmark}' AND metric = {metric} AND unit = {unit}
    AND params - '{axis}' = '{json.dumps(fixed)}' AND jsonb_typeof(params -> '{axis}') = '{kind}'"""
    x = f"(params -> '{axis}')::float8" if kind == "number" else f"params ->> '{axis}'"
    series = legend("max(throttled) OVER (PARTITION BY model, origin, version)")
    return f"""{points(wanted)}
SELECT {x} AS x,
    {series} AS series, value
FROM points
ORDER BY 1, 2"""


def log2_axis(label: str, unit: str) -> parts.Json:
    scale = {"type": "log", "log": 2}
    return {
        "displayName": label,
        "unit": unit,
        "custom.axisLabel": label,
        "custom.scaleDistribution": scale,
    }


LATENCY = parts.curves(
    "Load latency by footprint, in ${unit}",
    "latency.global with operator=ca sm=spread. Each plateau is a level of the memory system.",
    sweep(
        "latency.global",
        chosen("unit"),
        chosen("unit"),
        "footprint",
        "number",
        operator="ca",
        sm="spread",
    ),
    "${unit} per dependent load",
    "none",
    log2_axis("Footprint", "bytes"),
)


def by_warps(loads: int, width: int, title: str) -> parts.Json:
    fixed = {"loads": loads, "width": width, "arithmetic": 0}
    return parts.curves(
        f"DRAM bandwidth by warps: {title}",
        f"hiding.memory with loads={loads} width={width} arithmetic=0.",
        sweep("hiding.memory", "'bandwidth'", "'GB/s'", "warps", "number", **fixed),
        "Bytes read",
        "suffix:GB/s",
        log2_axis("Warps on each SM", "none"),
    )


DRAM = parts.bars(
    "DRAM bandwidth by operation",
    "bandwidth.dram. memcpy is the driver's own copy.",
    sweep("bandwidth.dram", "'bandwidth'", "'GB/s'", "operation", "string"),
    "Bytes read and written",
    "suffix:GB/s",
)

PIPELINE = {"tile": 16384, "stages": 4, "blocks": 1, "arithmetic": 0}
MECHANISMS = parts.bars(
    "Streaming through shared memory, by copy mechanism",
    "async.pipeline with tile=16KiB stages=4 blocks=1 arithmetic=0. bulk and tensor use TMA."
    " plain and prefetch keep one tile in flight, and the others four.",
    sweep("async.pipeline", "'bandwidth'", "'GB/s'", "mechanism", "string", **PIPELINE),
    "Bytes streamed",
    "suffix:GB/s",
)


def by_home(index: str, title: str) -> parts.Json:
    fixed = {"elements": 64, "width": 4, "index": index}
    return parts.bars(
        f"A thread's array of 64 floats, by home: {title}",
        f"local.array with elements=64 width=4 index={index}."
        " interleaved and contiguous are global memory.",
        sweep("local.array", "'updates'", "'G/s'", "home", "string", **fixed),
        "Updates by the whole card",
        "suffix:G/s",
    )


RATIOS = parts.table(
    "${benchmark:text} against ${baseline:text}",
    "Ratio is value over baseline, within one method version. It is no verdict:"
    " `gpufarm compare` says whether a difference is more than noise.",
    f"""{points(is_chosen("benchmark", "benchmark"))}, marked AS (
    SELECT *, {is_chosen(CARD, "baseline")} AS is_baseline FROM points
), paired AS (
    SELECT *, max(value) FILTER (WHERE is_baseline) OVER same AS baseline,
        max(throttled) FILTER (WHERE is_baseline) OVER same AS baseline_throttled,
        max(noisy) FILTER (WHERE is_baseline) OVER same AS baseline_noisy
    FROM marked
    WINDOW same AS (PARTITION BY version, params, metric)
)
SELECT {POINT} AS "Parameters",
    metric AS "Metric", {legend()} AS "Model",
    value AS "Value", baseline AS "Baseline", unit AS "Unit",
    value / nullif(baseline, 0) AS "Ratio", better AS "Better", devices AS "Devices",
    concat_ws(', ', throttled, noisy, 'baseline ' || baseline_throttled,
              'baseline ' || baseline_noisy) AS "Flags"
FROM paired
WHERE NOT is_baseline
ORDER BY metric, params, model, origin, version""",
    "No other model has figures of this benchmark in the time range.",
    parts.RATIO,
    *parts.widths(Parameters=380, Model=330),
)

BASELINE = parts.queried_choice(
    "baseline",
    "Baseline",
    f"""
SELECT {CARD} AS __text, {key(CARD)} AS __value
FROM (SELECT DISTINCT kind, model, {RUN_ORIGIN} AS origin
      FROM runs WHERE excluded IS NULL) cards
WHERE {is_chosen("model", "model")}
AND {is_chosen("origin", "origin")}
ORDER BY kind, origin <> 'measured', model, origin""",
)

DASHBOARD = parts.dashboard(
    "Comparison",
    "GPU models side by side.",
    "10y",
    [
        parts.stored_choice("model", "Models", "runs", multi=True),
        parts.ORIGIN,
        parts.fixed_choice("unit", "Latency in", "cycles", "ns"),
        parts.stored_choice("benchmark", "Ratios of", "series", "bandwidth.dram"),
        BASELINE,
    ],
    [
        (
            2,
            [
                parts.note(
                    "A point is the median of each device's latest figure. **Solid:** measured by"
                    " this farm. **Dashed or pale:** imported, or a recorded example. Excluded runs"
                    " and figures taken beside a tenant are left out."
                )
            ],
        ),
        (12, [LATENCY]),
        (9, [RATIOS]),
        (9, [by_warps(1, 4, "one 4 B load in flight"), by_warps(4, 16, "four 16 B loads")]),
        (9, [DRAM, MECHANISMS]),
        (9, [by_home("unrolled", "unrolled"), by_home("uniform", "run-time index")]),
    ],
)
