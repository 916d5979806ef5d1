// From the API's rows to a chart's points, and to its CSV file.
import type { Value } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { byValue, count, distinct, interval, pairs, quantity } from "../format";
import type { Legend } from "../plots/canvas";
import type { Chart, Point } from "../plots/chart";
import type { DataRow } from "../plots/figure";
import { type Look, otherLook } from "../plots/looks";
import type { Scope, Slice, Valued } from "./slice";

export function axisLabel({
  benchmark,
  metric,
  unit,
}: {
  benchmark: string;
  metric: string;
  unit: string;
}): string {
  const what = metric !== unit ? metric : benchmark.includes("latency") ? "latency" : "time";
  return `${what} (${unit})`;
}

/** Figures that do not belong on one line get different names. */
function curveNamer(rows: Valued[], slice: Slice, catalogue: Catalogue): (row: Valued) => string {
  const several = (of: (row: Valued) => unknown) =>
    distinct(rows.filter((row) => row.benchmark === slice.benchmark).map(of)).length > 1;
  const [models, versions] = [several((row) => row.model), several((row) => row.version)];
  const measuredHere = new Set(
    rows
      .filter((row) => row.benchmark === slice.benchmark && !row.flags.includes("recorded"))
      .map((row) => row.group),
  );
  const recorded = new Set(
    rows.filter((row) => row.flags.includes("recorded")).map((row) => row.group),
  );
  return (row) => {
    const loose = Object.entries(row.params).filter(
      ([name]) => name !== slice.x && name !== slice.split && !(name in slice.pins),
    );
    const remarks = [
      models && row.model,
      versions && `version ${row.version}`,
      catalogue.showAll(row.benchmark, Object.fromEntries(loose)),
      catalogue.isImported(row.benchmark)
        ? `${row.benchmark}, another method`
        : recorded.has(row.group) && (measuredHere.has(row.group) ? "partly recorded" : "recorded"),
    ].filter(Boolean);
    return row.group + (remarks.length ? ` (${remarks.join("; ")})` : "");
  };
}

function tipOf(row: Valued, curve: string, catalogue: Catalogue): string {
  const reach = interval(row.lowest, row.highest);
  return [
    quantity(row.value, row.unit) + (reach && ` (${reach})`),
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
    if (by !== "model" && by !== "arch") return otherLook(place);
    const look = catalogue.look(by, row.group);
    const isFirstOfGroup =
      nameOf(rows.find(({ group }) => group === row.group) ?? row) === nameOf(row);
    return {
      ...look,
      shape: isFirstOfGroup ? look.shape : otherLook(place).shape,
      dashed: catalogue.isImported(row.benchmark),
    };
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
