// Divides figures into plots, with no knowledge of their benchmarks. Each figure is in one plot:
// sweeps become curves, and the rest bars.
import type { Params, Series } from "../api/shapes";
import { distinct, groupBy } from "../format";
import type { Look } from "../plots/looks";

const SHORTEST_SWEEP = 4;
const MOST_SWEEPS = 7;
const MOST_BARS = 30;

export interface Plotted extends Series {
  /** Whose it is. */
  group: string;
  look: Look;
  value: number;
  lowest?: number | null;
  highest?: number | null;
  quoted?: boolean;
}

export interface PlotView {
  rows: [Plotted, ...Plotted[]];
  /** The parameter that the curves run along; bars have none. */
  x?: string;
}

export function only(params: Params, keep: (name: string) => boolean): Params {
  return Object.fromEntries(Object.entries(params).filter(([name]) => keep(name)));
}

function valuesOf(rows: Pick<Plotted, "params">[], name: string) {
  return distinct(rows.map((row) => row.params[name]));
}

export function isNamed(rows: Plotted[], name: string): boolean {
  return rows.some((row) => typeof row.params[name] === "string");
}

export function varying(rows: Pick<Plotted, "params">[]): string[] {
  const names = distinct(rows.flatMap((row) => Object.keys(row.params)));
  return names.filter((name) => valuesOf(rows, name).length > 1);
}

/** Sets of figures that differ in nothing but these parameters, and in whose they are. */
function along(rows: Plotted[], ...free: (string | undefined)[]): PlotView["rows"][] {
  const held = (row: Plotted) =>
    Object.entries(only(row.params, (name) => !free.includes(name))).sort();
  return [...groupBy(rows, (row) => JSON.stringify(held(row))).values()];
}

function sweepsAlong(rows: Plotted[], x: string): Plotted[][] {
  const numeric = rows.filter((row) => typeof row.params[x] === "number");
  return along(numeric, x).filter((sweep) => valuesOf(sweep, x).length >= SHORTEST_SWEEP);
}

/** Where one plot would be crowded, the named choices stay together: they are the rivals. */
function uncrowded(rows: Plotted[], x?: string): PlotView[] {
  if (along(rows, x).length <= (x ? MOST_SWEEPS : MOST_BARS))
    return [{ rows: rows as PlotView["rows"], x }];
  const named = (name: string) => Number(isNamed(rows, name));
  const [rival] = varying(rows)
    .filter((name) => name !== x)
    .sort((a, b) => named(b) - named(a) || valuesOf(rows, b).length - valuesOf(rows, a).length);
  return along(rows, x, rival).map((alike) => ({ rows: alike, x }));
}

/** Of one metric. Takes the parameter with the longest sweeps first, and goes on with the rest. */
export function viewsOf(rows: Plotted[]): PlotView[] {
  if (!rows.length) return [];
  const weight = (sweeps: Plotted[][]) => sweeps.reduce((sum, { length }) => sum + length ** 2, 0);
  const [best] = varying(rows)
    .map((x) => ({ x, sweeps: sweepsAlong(rows, x) }))
    .sort((a, b) => weight(b.sweeps) - weight(a.sweeps));
  if (!best?.sweeps.length) return uncrowded(rows);
  const swept = new Set(best.sweeps.flat());
  // Four points in a line among many scattered ones are a chance, not a sweep.
  if (2 * swept.size < rows.length && along(rows).length <= MOST_BARS) return uncrowded(rows);
  const fitTogether =
    along(rows, best.x).length <= MOST_SWEEPS &&
    rows.every((row) => typeof row.params[best.x] === "number");
  if (fitTogether) return uncrowded(rows, best.x);
  return [
    ...uncrowded(
      rows.filter((row) => swept.has(row)),
      best.x,
    ),
    ...viewsOf(rows.filter((row) => !swept.has(row))),
  ];
}
