// From the API's rows to a chart's points, and to its CSV file.
import type { Value } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { byValue, count, differIn, distinct, groupBy, interval, pairs, quantity } from "../format";
import type { Chart, Point } from "../plots/chart";
import type { DataRow } from "../plots/figure";
import type { Legend } from "../plots/legend";
import { type Look, otherLook } from "../plots/looks";
import type { Scope, Slice, Valued } from "./slice";
import { LATENCY_UNITS } from "./standard";
import { only } from "./views";

export function axisLabel({
  benchmark,
  metric,
  unit,
}: {
  benchmark: string;
  metric: string;
  unit: string;
}): string {
  if (metric !== unit) return `${metric} (${unit})`;
  if (!LATENCY_UNITS.some((time) => time === unit)) return metric;
  return `${benchmark.includes("latency") ? "latency" : "time"} (${unit})`;
}

/** Where figures come from, unless they were all measured here. */
export function originsOf(rows: Pick<Valued, "flags">[]): string[] {
  return (["recorded", "published"] as const).flatMap((origin) => {
    const { length } = rows.filter(({ flags }) => flags.includes(origin));
    return length === 0 ? [] : length === rows.length ? origin : `partly ${origin}`;
  });
}

/** Figures that do not belong on one line get different names. */
function curveNamer(rows: Valued[], slice: Slice, catalogue: Catalogue): (row: Valued) => string {
  const isOverlaid = (row: Valued) => row.benchmark !== slice.benchmark;
  const benchmarks = groupBy(rows, (row) => row.benchmark);
  const varying = (field: "model" | "version") =>
    [...benchmarks].flatMap(([name, own]) => (differIn(own, field) ? name : []));
  const [ofModels, ofVersions] = [varying("model"), varying("version")];
  const remarksOf = (row: Valued) => {
    const isHeld = (name: string) => name in slice.pins && !isOverlaid(row);
    const loose = only(
      row.params,
      (name) => name !== slice.x && name !== slice.split && !isHeld(name),
    );
    return [
      ofModels.includes(row.benchmark) && row.model,
      ofVersions.includes(row.benchmark) && row.version !== row.group && `version ${row.version}`,
      catalogue.showAll(row.benchmark, loose),
      isOverlaid(row) && `${row.benchmark}, another method`,
    ].filter(Boolean);
  };
  const names = new Map<Valued, string>();
  for (const curve of groupBy(rows, (row) => [row.group, ...remarksOf(row)].join("\n")).values()) {
    const [first] = curve;
    const remarks = [...remarksOf(first), ...(isOverlaid(first) ? [] : originsOf(curve))];
    const name = first.group + (remarks.length ? ` (${remarks.join("; ")})` : "");
    for (const row of curve) names.set(row, name);
  }
  return (row) => names.get(row) as string;
}

function tipOf(row: Valued, curve: string, catalogue: Catalogue): string {
  const bounds = interval(row.lowest, row.highest);
  return [
    quantity(row.value, row.unit) + (bounds && ` (${bounds})`),
    curve,
    catalogue.showAll(row.benchmark, row.params),
    [count(row.devices, "device"), count(row.runs, "run"), ...row.flags].join(", "),
  ].join("\n");
}

/** With `panels` false, a lone group's curves share one panel, in colours that no model has. */
export function chartOf(
  rows: Valued[],
  slice: Slice,
  scope: Scope,
  catalogue: Catalogue,
  panels: boolean,
): Chart {
  const nameOf = curveNamer(rows, slice, catalogue);
  const names = distinct(rows.map(nameOf));
  const { by } = scope;
  const { split } = slice;
  const splits = split ? distinct(rows.map((row) => row.params[split] as Value)).sort(byValue) : [];
  const together = !panels && names.length === 1 && splits.length > 0;
  const legend: Legend = new Map(together ? names.map((name) => [`${name}:`, null]) : []);

  const lookOf = (row: Valued): Look => {
    const place = names.indexOf(nameOf(row));
    const dashed = row.benchmark !== slice.benchmark;
    // An overlay may be of a model that has no architecture.
    if ((by !== "model" && by !== "arch") || !catalogue.allGroups(by).includes(row.group))
      return { ...otherLook(place), dashed };
    const look = catalogue.look(by, row.group);
    const isFirstOfGroup =
      nameOf(rows.find(({ group }) => group === row.group) ?? row) === nameOf(row);
    if (isFirstOfGroup) return { ...look, dashed };
    // Bars have nothing but their colour to tell two versions apart.
    return dashed ? { ...look, shape: otherLook(place).shape, dashed } : otherLook(place - 1);
  };
  const pointsOf = (value: Value | undefined, place: number): Point[] =>
    rows
      .filter((row) => !split || row.params[split] === value)
      .map((row) => {
        const part = split ? catalogue.showAll(row.benchmark, { [split]: value as Value }) : "";
        const curve = together ? part : nameOf(row);
        if (!legend.has(curve)) legend.set(curve, together ? otherLook(place) : lookOf(row));
        return {
          curve,
          look: legend.get(curve) as Look,
          panel: together ? "" : part,
          x: row.params[slice.x] ?? "",
          y: row.value,
          low: row.lowest ?? row.value,
          high: row.highest ?? row.value,
          tip: tipOf(row, nameOf(row), catalogue),
        };
      });

  return {
    points: (split ? splits : [undefined]).flatMap(pointsOf),
    legend,
    x: {
      label: catalogue.axisTitle(slice.benchmark, slice.x),
      show: (value) => catalogue.show(slice.benchmark, slice.x, value),
    },
    yLabel: axisLabel(rows[0] as Valued),
  };
}

export function dataOf(rows: Valued[], slice: Slice, scope: Scope): DataRow[] {
  const axes = [slice.x, slice.split].filter((name): name is string => Boolean(name));
  return rows.map((row) => ({
    [scope.by]: row.group,
    ...(row.model && { model: row.model }),
    benchmark: row.benchmark,
    version: row.version,
    ...Object.fromEntries(axes.map((name) => [`param:${name}`, row.params[name] ?? null])),
    params: pairs(row.params),
    metric: row.metric,
    value: row.value,
    lowest: row.lowest,
    highest: row.highest,
    unit: row.unit,
    devices: row.devices,
    runs: row.runs,
    flags: row.flags.join(" "),
  }));
}
