// The controls by which Explore and History pick a benchmark, a metric and the values to hold still.
import { type Arguments, oneOf } from "../address";
import type { Measured, Params, Series, Value } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { byValue, distinct, groupBy } from "../format";
import { dropdown, textField } from "../ui/controls";
import type { Content } from "../ui/dom";
import { holds } from "./slice";

const FIRST_SHOWN = "latency.global";

/** Takes away each held value, and the arguments `also`. */
export function cleared(query: URLSearchParams, ...also: string[]): Arguments {
  const names = [...query.keys()].filter((name) => name.startsWith("at."));
  return Object.fromEntries([...names, ...also].map((name) => [name, null]));
}

export function chooseMetric(
  query: URLSearchParams,
  catalogue: Catalogue,
): { benchmark: Measured; metric: string; controls: Content } {
  const names = catalogue.measured.map(({ name }) => name);
  const name = oneOf(
    query,
    "benchmark",
    names.includes(FIRST_SHOWN) ? [FIRST_SHOWN, ...names] : names,
  );
  const benchmark = catalogue.measured[names.indexOf(name)] as Measured;
  const metric = oneOf(
    query,
    "metric",
    benchmark.metrics.map(({ name }) => name),
  );
  const metrics = benchmark.metrics.map(({ name, unit }) => ({
    value: name,
    label: name === unit ? name : `${name} (${unit})`,
  }));
  return {
    benchmark,
    metric,
    controls: [
      dropdown(
        "Benchmark",
        "benchmark",
        names,
        name,
        cleared(query, "metric", "x", "split", "result"),
      ),
      dropdown("Metric", "metric", metrics, metric, { result: null }),
    ],
  };
}

function chooseModel(query: URLSearchParams, catalogue: Catalogue): Content {
  const models = distinct(catalogue.models.map(({ model }) => model));
  const chosen = query.getAll("model").filter(Boolean);
  // Only a link from Compare names several.
  const several =
    chosen.length > 1
      ? [{ value: "several", label: `${chosen.length} models`, disabled: true }]
      : [];
  return dropdown(
    "Model",
    "model",
    [...several, { value: "", label: "All" }, ...models],
    several[0]?.value ?? chosen[0] ?? "",
  );
}

export function chooseCards(query: URLSearchParams, catalogue: Catalogue): Content {
  return [
    chooseModel(query, catalogue),
    textField("Hosts", "host", query, "gpu[001-064]"),
    textField("One card", "device", query, "its UUID"),
  ];
}

export function cardFilters(query: URLSearchParams): Arguments {
  return {
    model: query.getAll("model").filter(Boolean),
    host: query.get("host"),
    device: query.get("device"),
  };
}

/** The rows, set apart by their values of the parameters `held`. */
export function slicesOf<Row extends Series>(rows: Row[], held: string[]): [Row, ...Row[]][] {
  return [...groupBy(rows, (row) => JSON.stringify(held.map((name) => row.params[name]))).values()];
}

/**
 * Sweeps seldom fill their grid. So each parameter that the address does not hold, or holds at a
 * value that the earlier ones rule out, takes its value from the slice with the most figures.
 */
export function choosePins(
  query: URLSearchParams,
  rows: Series[],
  names: string[],
  catalogue: Catalogue,
): { pins: Params; controls: HTMLElement[] } {
  const pins: Params = {};
  for (const name of names) {
    const asked = rows.find(
      (row) => holds(row.params, pins) && String(row.params[name]) === query.get(`at.${name}`),
    );
    if (asked) pins[name] = asked.params[name] as Value;
  }
  const slices = slicesOf(
    rows.filter((row) => holds(row.params, pins)),
    names,
  );
  const fullest = slices.sort((a, b) => b.length - a.length)[0]?.[0].params ?? {};
  const held = names.filter((name) => name in fullest);
  for (const name of held) pins[name] = fullest[name] as Value;

  const controls = held.map((name, i) => {
    const earlier = Object.fromEntries(
      held
        .slice(0, i)
        .filter((other) => query.has(`at.${other}`))
        .map((other) => [other, pins[other] as Value]),
    );
    const values = distinct(
      rows.filter((row) => holds(row.params, earlier)).flatMap((row) => row.params[name] ?? []),
    ).sort(byValue);
    const choices = values.map((value) => ({
      value: String(value),
      label: catalogue.show(rows[0]?.benchmark ?? "", name, value),
    }));
    return dropdown(name, `at.${name}`, choices, String(pins[name]), { result: null });
  });
  return { pins, controls };
}
