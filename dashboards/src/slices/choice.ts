// The controls by which Explore and History pick a benchmark, a metric and the values to hold still.
import { type Arguments, currentAddress, linkTo, oneOf } from "../address";
import { get } from "../api/client";
import type { Comparison, Measured, Params, Results, Series, Value } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { byValue, distinct, groupBy, sentence } from "../format";
import { dropdown } from "../ui/controls";
import { type Content, h } from "../ui/dom";
import { leftOutNotes } from "../ui/left-out";
import { emptyState, warning } from "../ui/notices";
import type { Filters } from "./filters";
import { holds } from "./slice";

const FIRST_SHOWN = "latency.global";

/** Takes away each held value, and the arguments `also`. */
export function cleared(query: URLSearchParams, ...also: string[]): Arguments {
  const names = [...query.keys()].filter((name) => name.startsWith("at."));
  return Object.fromEntries([...names, ...also].map((name) => [name, null]));
}

/** Any but the first shown only if the filters leave nothing of that, as a job's may. */
async function openingBenchmark(filters: Filters): Promise<string | undefined> {
  if (!Object.keys(filters).length) return FIRST_SHOWN;
  const firstOf = async (benchmark?: string) => {
    // With `after`, an empty reply comes without a search for its cause.
    const { rows } = await get<Results>("results", { ...filters, benchmark, after: 0, limit: 1 });
    return rows[0]?.benchmark;
  };
  return (await firstOf(FIRST_SHOWN)) ?? (await firstOf());
}

export async function chooseMetric(
  query: URLSearchParams,
  filters: Filters,
  catalogue: Catalogue,
): Promise<{ benchmark: string; metric: string; controls: Content }> {
  const names = catalogue.measured.map(({ name }) => name);
  // A filter that is refused here is refused again for the plot, whose place then says why.
  const wanted = query.get("benchmark") || (await openingBenchmark(filters).catch(() => undefined));
  const { name: benchmark, metrics } = (catalogue.measured.find(({ name }) => name === wanted) ??
    catalogue.measured.find(({ name }) => name === FIRST_SHOWN) ??
    catalogue.measured[0]) as Measured;
  const choices = metrics.map(({ name, unit }) => ({
    value: name,
    label: name === unit ? name : `${name} (${unit})`,
  }));
  const metric = oneOf(
    query,
    "metric",
    metrics.map(({ name }) => name),
  );
  const standIn = (name: string, shown: string) =>
    query.get(name) &&
    query.get(name) !== shown &&
    warning(`There is no figure of ${query.get(name)}; this is ${shown}.`);
  const also = cleared(query, "metric", "x", "split", "result");
  return {
    benchmark,
    metric,
    controls: [
      standIn("benchmark", benchmark) || standIn("metric", metric),
      dropdown("Benchmark", "benchmark", names, benchmark, also),
      dropdown("Metric", "metric", choices, metric, { result: null }),
    ],
  };
}

/** Why a reply has no figure: the filter that is to blame, or the figures that do not count. */
export function nothingToDraw({
  no_match,
  left_out = [],
}: Partial<Pick<Comparison, "no_match" | "left_out">>): HTMLElement {
  if (no_match || !left_out.length)
    return emptyState("Nothing to draw", sentence(no_match ?? "no figure matches these filters"));
  const history = h("a", { href: linkTo("history", {}, currentAddress().query) }, "History");
  const notice = emptyState("None of these figures counts", history, " shows them all the same.");
  notice.append(...leftOutNotes({ left_out }));
  return notice;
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
